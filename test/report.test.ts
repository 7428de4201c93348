import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Comparison, type ComparisonRun, compare, latexTable, markdownTable } from '@fewfold/app';
import { parse } from 'csv-parse/sync';
import { unzipSync, zipSync } from 'fflate';
import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { CHROMIUM, launchChromium } from '../scripts/src/chromium.js';
import { scratch } from './support/scratch.js';
import { ROOT } from './support/shared.js';

const TAG = '<img src=x onerror=alert(1)>';
const NAMES = {
  dollar: TAG,
  section: '=1+1',
  'capital-s': '" onclick="a&amp;',
  'digit-five': '<b>5',
  yen: 'yen',
};
const GLYPHS = join(ROOT, 'examples/glyphs');
const cwd = scratch();
const read = (name: string): string => readFileSync(join(cwd, name), 'utf8');

/** Ten images each of five test classes under awkward names, and of four val classes. */
function writeProject(): void {
  const glyphs = Object.entries(unzipSync(readFileSync(join(GLYPHS, 'glyphs.zip'))));
  const classes = [
    ...Object.entries(NAMES).map(([glyph, name]) => [glyph, `test/${name}`]),
    ...['capital-k', 'capital-x', 'small-k', 'small-y'].map((glyph) => [glyph, `val/${glyph}`]),
  ];
  const files = classes.flatMap(([glyph, folder]) =>
    glyphs
      .filter(([path]) => path.startsWith(`test/${glyph}/`) && path.endsWith('.png'))
      .slice(0, 10)
      .map(([, bytes], i) => [`${folder}/${i}.png`, bytes]),
  );
  writeFileSync(join(cwd, 'data.zip'), zipSync(Object.fromEntries(files)));
  const encoder = (name: string) => ({
    path: join(GLYPHS, `${name}-encoder.onnx`),
    preprocess: { color: 'gray', invert: true },
  });
  const scorers = {
    protonet: { type: 'protonet', encoder: 'conv4', temperature: 16 },
    cosine: { type: 'protonet', encoder: 'conv4', distance: 'cosine' },
    plug: { type: 'protonet', encoder: 'resnet6', temperature: 16, role: 'plugin' },
  };
  const encoders = { conv4: encoder('conv4'), resnet6: encoder('resnet6') };
  writeFileSync(
    join(cwd, 'adapters.json'),
    JSON.stringify({ version: 1, data: 'data.zip', encoders, scorers }),
  );
}

function fewfold(args: readonly string[], nodeFlags: readonly string[] = []) {
  const command = [...nodeFlags, join(ROOT, 'api/bin.js'), ...args, '--cache-dir', 'cache', '--threads', '1'];
  return spawnSync(process.execPath, command, { cwd, encoding: 'utf8' });
}

const TASK = 'compare --way 3 --shot 1,2 --query 4 --episodes 30 --seed 7'.split(' ');
const options = {
  config: join(cwd, 'adapters.json'),
  cacheDir: join(cwd, 'cache'),
  threads: 1,
  way: 3,
  query: 4,
};
let json: string;
let result: Comparison;

beforeAll(() => {
  writeProject();
  const outputs = '--report out/r.html --markdown t.md --latex t.tex --per-query q.csv --json'.split(' ');
  json = fewfold([...TASK, ...outputs]).stdout;
  result = JSON.parse(json);
});

describe("compare's files", () => {
  it('leave the JSON as it is without them, and that needs no plotting library', () => {
    const hook = `export const resolve = (name, context, next) => next(/observablehq|linkedom/.test(name) ? 'node:barred' : name, context)`;
    const url = (code: string): string => `data:text/javascript,${encodeURIComponent(code)}`;
    const barred = ['--import', url(`(await import('node:module')).register(${JSON.stringify(url(hook))})`)];
    expect(fewfold([...TASK, '--json'], barred).stdout).toBe(json);
    expect(fewfold([...TASK, '--report', 'barred.html'], barred).stderr).toContain('node:barred');
  });

  it("hold the library's tables, which are printed when no file is named", () => {
    expect([read('t.md'), read('t.tex')]).toEqual([markdownTable(result), latexTable(result)]);
    expect(fewfold([...TASK, '--markdown']).stdout).toBe(markdownTable(result));
  });

  it('cannot share standard output with --json', () => {
    expect(fewfold([...TASK, '--latex', '--json'])).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining('Give --latex a file.'),
    });
  });

  it('have a CSV row for every query, and the rows add up to the accuracies', () => {
    const rows: Record<string, string>[] = parse(read('q.csv'), { columns: true });
    for (const run of result.runs) {
      const own = rows.filter(({ shot }) => Number(shot) === run.shot);
      expect(own).toHaveLength(30 * 3 * 4);
      const accuracies = [
        ...Object.entries(run.scorers),
        ...run.ensembles.map((each) => [`${each.baseline} + plug (${each.fusion})`, each] as const),
      ];
      for (const [name, { accuracy }] of accuracies) {
        const right = own.filter((row) => row[`${name} predicted`] === row.class);
        expect(right.length / own.length).toBeCloseTo(accuracy, 9);
        expect(own.filter((row) => row[`${name} correct`] === '1')).toEqual(right);
      }
    }
    expect(rows.every((row) => row.image.startsWith(`test/${row.class.replace(/^'/, '')}/`))).toBe(true);
    expect(rows.map((row) => row.class)).toContain("'=1+1");
  });

  it.each([
    [{ report: cwd }, 'it is a folder'],
    [{ perQuery: join(cwd, 'data.zip/q.csv') }, 'a part of the path is not a folder'],
    [{ latex: '' }, '--latex needs the name of a file'],
    [{ markdown: options.config }, 'which is an input'],
    [{ report: join(cwd, 'x'), perQuery: join(cwd, 'x') }, 'also given to --report'],
  ])('are refused before the dataset is opened: %o', async (outputs, message) => {
    await expect(compare({ ...options, data: 'missing', ...outputs })).rejects.toThrow(message);
  });

  it('keep an earlier CSV, and leave nothing else, when a run fails', async () => {
    const folder = scratch();
    const perQuery = join(folder, 'q.csv');
    writeFileSync(perQuery, 'earlier');
    const advance = (label: string) => () => {
      if (label === 'test episodes') throw new Error('stopped');
    };
    const reporter = { warn() {}, progress: (label: string) => ({ advance: advance(label), finish() {} }) };
    await expect(compare({ ...options, episodes: 2, perQuery, reporter })).rejects.toThrow('stopped');
    expect([readdirSync(folder), readFileSync(perQuery, 'utf8')]).toEqual([['q.csv'], 'earlier']);
  });

  it('include a report where there is nothing to fuse, from one episode', async () => {
    await compare({
      ...options,
      episodes: 1,
      baseline: 'protonet',
      with: [],
      report: join(cwd, 'alone.html'),
    });
    expect(read('alone.html')).toContain('<h1>Accuracy of protonet</h1>');
    expect(read('alone.html').replace(/base64,[^)]*/g, '')).not.toMatch(
      /NaN|undefined|Infinity|id="breakdown"/,
    );
  });
});

describe.skipIf(!CHROMIUM && !process.env.CI)('the report, in a browser', () => {
  let browser: Browser;
  let page: Page;
  const events: string[] = [];
  const url = pathToFileURL(join(cwd, 'out/r.html')).href;
  const rowsOf = (selector: string): Promise<string[][]> =>
    page.$$eval(`${selector} tbody tr`, (rows) =>
      rows.map((row) => [...row.children].map((cell) => cell.textContent)),
    );
  const percent = (fraction: number): string => (100 * fraction).toFixed(2);
  const signed = (fraction: number): string => percent(fraction).replace(/^(-(?=0\.00)|(?!-))/, '+');
  const ensemblesOf = (run: ComparisonRun) =>
    ['protonet', 'cosine'].flatMap((name) =>
      [...run.ensembles, ...run.controlEnsembles].filter(({ baseline }) => baseline === name),
    );

  beforeAll(async () => {
    browser = await launchChromium();
    page = await browser.newPage();
    page.on('console', (message) => events.push(`console: ${message.text()}`));
    page.on('pageerror', (error) => events.push(`error: ${error.message}`));
    page.on('request', (request) => request.url().startsWith('data:') || events.push(request.url()));
    await page.goto(url);
    await page.$$eval('details', (all) => all.map((each) => each.setAttribute('open', '')));
    await page.waitForLoadState('networkidle');
  });
  afterAll(() => browser?.close());

  it('asks for nothing but itself, and logs nothing', () => {
    expect(events).toEqual([url]);
  });

  it('opens with the verdicts and the gains of the JSON', async () => {
    const verdicts = await page.locator('.verdict').allTextContents();
    expect(verdicts.map((text) => text.replace(/\s/g, ' '))).toEqual(
      result.runs.map(({ verdict }) => verdict),
    );
    expect(await page.locator('.gain output').allTextContents()).toEqual(
      result.runs.flatMap(ensemblesOf).map((each) => `${signed(each.gain)} ± ${percent(each.gainClassCi95)}`),
    );
    expect(JSON.parse(await page.innerText('#json'))).toEqual(result);
  });

  it('has the accuracies of the JSON', async () => {
    expect((await rowsOf('#accuracy')).map((row) => row.slice(2))).toEqual(
      result.runs.flatMap((run) => [
        ...Object.values(run.scorers).map(({ accuracy, ci95, macroF1 }) => [
          `${percent(accuracy)} ± ${percent(ci95)}`,
          percent(macroF1),
        ]),
        ...ensemblesOf(run).map((each) => [
          `${percent(each.accuracy)} ± ${percent(each.ci95)}`,
          percent(each.macroF1),
          signed(each.gain),
          percent(each.gainCi95),
          percent(each.gainClassCi95),
        ]),
        ...run.differences.map(({ ci95, classCi95 }) => [percent(ci95), percent(classCi95)]),
      ]),
    );
  });

  it('has the breakdown of the JSON', async () => {
    const rows = await rowsOf('#breakdown');
    for (const { baseline, fusion, breakdown, corrected, broken, gain } of result.runs.flatMap(
      (run) => run.ensembles,
    )) {
      const { bothRight, onlyBaseline, onlyPlugin, bothWrong, errorCorrelation } = breakdown.plug;
      const shares = [bothRight, onlyBaseline, onlyPlugin, bothWrong].map(percent);
      expect(rows).toContainEqual([`${baseline} and plug`, ...shares, errorCorrelation.toFixed(2)]);
      expect(rows).toContainEqual([
        `${baseline} + plug`,
        fusion,
        percent(corrected),
        percent(broken),
        signed(gain),
      ]);
    }
  });

  it("has classes and examples that add up to the figures of the verdict's ensemble", async () => {
    const [{ scorers, ensembles }] = result.runs;
    const [ensemble] = ensembles.filter(({ fusion }) => fusion === 'calibrated');
    const classes = await rowsOf('#classes .panel:first-of-type > details');
    const mean = (column: number) =>
      classes.reduce((sum, row) => sum + Number(row[1]) * Number(row[column]), 0) / 36000;
    expect(mean(2)).toBeCloseTo(scorers.protonet.accuracy, 3);
    expect(mean(3)).toBeCloseTo(ensemble.accuracy, 3);
    const headings = await page.locator('#examples .panel:first-of-type h4').allTextContents();
    expect(headings.map((text) => Number(/of (\d+)/.exec(text)?.[1] ?? 0))).toEqual(
      [ensemble.corrected, ensemble.broken].map((share) => Math.round(share * 360)),
    );
  });

  it('shows class names as text, in tables, plots and tooltips', async () => {
    const names = Object.values(NAMES).sort();
    expect((await rowsOf('#classes .panel:first-of-type > details')).map(([name]) => name).sort()).toEqual(
      names,
    );
    expect([...new Set(await page.locator('#embeddings circle title').allTextContents())].sort()).toEqual(
      names,
    );
    expect(await page.locator('#classes .strips > span').allTextContents()).toContain('<b>5');
    expect(await page.locator('img, script, [onerror], [onclick], svg b').count()).toBe(0);
  });

  it('has thumbnails that decode, and a t-SNE plot of each encoder', async () => {
    const widths = await page.$$eval('.thumb', (thumbs) =>
      Promise.all(
        thumbs.map(async (thumb) => {
          const image = Object.assign(new Image(), {
            src: getComputedStyle(thumb).backgroundImage.slice(5, -2),
          });
          await image.decode();
          return image.naturalWidth;
        }),
      ),
    );
    expect(new Set(widths)).toEqual(new Set([28]));
    expect(
      await page.$$eval('#embeddings svg', (all) => all.map((svg) => svg.querySelectorAll('circle').length)),
    ).toEqual([50, 50]);
  });

  it('gives hashes of the files, and a command that makes the very same page', async () => {
    const hash = createHash('sha256').update(readFileSync(join(GLYPHS, 'conv4-encoder.onnx')));
    expect(await page.innerText('#repeat')).toContain(hash.digest('hex'));
    const [, ...args] = ((await page.textContent('#command')) ?? '').split(' ');
    fewfold([...args, '--report', 'again.html']);
    expect(read('again.html')).toBe(read('out/r.html'));
  });

  it('fits a phone without scrolling sideways', async () => {
    await page.setViewportSize({ width: 360, height: 800 });
    const overflows = await page.$$eval('html, .scroll', (all) =>
      all.map((each) => each.scrollWidth - each.clientWidth),
    );
    expect(Math.max(...overflows)).toBe(0);
  });
});
