import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { compare, latexTable, markdownTable } from 'fewfold';
import { describe, expect, it } from 'vitest';
import { classes, recorder, toyProject, write, writeClasses } from './support/toy.js';

const toy = await toyProject();
await writeClasses(toy.path('cells/train'), classes('cell', 6, 5), 60);
await writeClasses(toy.path('cells/test'), classes('cell', 6, 3), 65, 200);
await writeClasses(toy.path('signs'), classes('sign', 9, 8));
const target = { cells: toy.path('cells'), 'R&D_signs': toy.path('signs') };
const task = { ...toy.options, shot: [1, 3], query: 4, episodes: 40 };
const reporter = recorder();
const outputs = { perQuery: toy.path('q.csv'), report: toy.path('r.html') };
const result = await compare({ ...task, target, reporter, ...outputs });
const percent = (fraction) => (100 * fraction).toFixed(2);

it('fits once, and gives each target what a run on it alone gives', async () => {
  const fits = reporter.labels().filter((label) => label === 'protonet: validation episodes');
  expect(fits).toHaveLength(task.shot.length);
  expect(result.warnings.filter((each) => !/saturates/.test(each))).toEqual([]);
  const alone = await compare({ ...task, target: { cells: target.cells } });
  expect(result.runs.slice(0, 2)).toEqual(alone.runs);
  const data = { train: 'data/train', val: 'data/val', test: 'signs' };
  const asTestSplit = await compare({ ...task, ...toy.amended({ data }) });
  expect(result.summary.filter((row) => row.target === 'R&D_signs')).toEqual(
    asTestSplit.summary.map((row) => ({ ...row, target: 'R&D_signs' })),
  );
});

it('tests on the images of all splits, which --max-per-class does not cap', async () => {
  const perQuery = toy.path('capped.csv');
  await compare({ ...task, shot: 1, with: [], target, maxPerClass: 2, perQuery });
  const rows = parse(readFileSync(perQuery), { columns: true }).filter((row) => row.target === 'cells');
  expect(new Set(rows.map(({ image }) => image)).size).toBe(6 * 8);
});

it('gives the mean over targets', () => {
  const isRow = ({ shot, fusion }) => shot === 3 && fusion === 'calibrated';
  const [a, b] = result.summary.filter(isRow);
  expect(result.means.find(isRow)).toMatchObject({
    accuracy: expect.closeTo((a.accuracy + b.accuracy) / 2, 12),
    gain: expect.closeTo((a.gain + b.gain) / 2, 12),
    gainCi95: expect.closeTo(Math.sqrt(a.gainCi95 ** 2 + b.gainCi95 ** 2) / 2, 12),
  });
});

it('shows every cell and the mean in the terminal, the page, Markdown and LaTeX', () => {
  const targets = Object.entries(target).flatMap((each) => ['--target', each.join('=')]);
  const { stdout } = toy.run('compare', ...targets, '--shot', '1,3', '--query', '4', '--episodes', '40');
  const page = /<section id="overview">.*?<\/section>/s.exec(readFileSync(outputs.report, 'utf8'))[0];
  const texts = [stdout, page.replace(/<[^>]+>/g, ''), markdownTable(result), latexTable(result)];
  for (const text of texts.map((each) => each.replaceAll('\\pm', '±').replaceAll('}', ''))) {
    expect(text).toMatch(/interval over\s+episodes, since/);
    for (const { scorer, accuracy, ci95, gain, gainCi95 } of [...result.summary, ...result.means]) {
      if (!scorer.startsWith('centroid')) expect(text).toContain(`${percent(accuracy)} ± ${percent(ci95)}`);
      if (gain) expect(text).toContain(`${percent(gain)} ± ${percent(gainCi95)}`);
    }
  }
});

it('plots accuracy against shots for each target', () => {
  const plots = readFileSync(outputs.report, 'utf8').match(/aria-label="Accuracy against shots[^"]*/g);
  expect(plots).toEqual([expect.stringContaining('cells'), expect.stringContaining('signs')]);
});

it('holds --min-gain to the interval over episodes', async () => {
  const options = { ...task, shot: 1, fusion: 'calibrated', target: { cells: target.cells } };
  const [{ gain, gainCi95, gainClassCi95 }] = (await compare(options)).runs[0].ensembles;
  expect(gainClassCi95).toBeGreaterThan(gainCi95 + 1e-3);
  const passes = async (minGain) => (await compare({ ...options, minGain })).gate.passed;
  expect([await passes(gain - gainCi95 - 1e-6), await passes(gain - gainCi95 + 1e-6)]).toEqual([true, false]);
});

it('--way all puts every class of each target in every episode', async () => {
  const { runs } = await compare({ ...task, shot: 1, with: [], way: 'all', target });
  expect(runs.map(({ way, classes }) => [way, classes])).toEqual([
    [6, 6],
    [9, 9],
  ]);
  expect((await compare({ ...task, shot: 1, with: [], way: 'all' })).runs[0].way).toBe(10);
});

it('fits on as many validation episodes as it is told to, and says where that has no effect', async () => {
  const [own, options] = [recorder(), { ...task, shot: 1, validationEpisodes: 7 }];
  const { runs } = await compare({ ...options, reporter: own });
  expect(own.work).toContainEqual({ label: 'protonet: validation episodes', total: 7 });
  expect(runs[0].ensembles[1].parameters).not.toEqual(result.runs[0].ensembles[1].parameters);
  expect((await compare({ ...options, with: [] })).warnings.join()).toMatch(
    /--validation-episodes.* no effect/,
  );
});

it("fits on a source with no splits, however large a target's way", async () => {
  const options = { ...task, shot: 1, data: toy.path('data/test'), way: 'all', fusion: 'mean' };
  const { runs, warnings } = await compare({ ...options, target: { signs: toy.path('signs') } });
  expect(runs).toMatchObject([{ way: 9, ensembles: [{ with: ['simforest'] }] }]);
  expect(warnings.join()).toContain('those test classes are not used');
});

it('names --max-per-class where it leaves val too small', async () => {
  const { warnings } = await compare({ ...task, shot: 3, target, maxPerClass: 3 });
  expect(warnings.join()).toContain('--max-per-class 3 leaves too few val images');
  const said = [];
  const reporter = { ...recorder(), warn: (message) => said.push(message) };
  const failing = compare({ ...task, shot: 3, target, maxPerClass: 3, fusion: 'calibrated', reporter });
  await expect(failing).rejects.toThrow('"val" split');
  expect(said.join()).toContain('--max-per-class 3');
});

it.each([
  [{ validationEpisodes: 1e9 }, /validation-episodes.* the limit/],
  [{ target, query: 8 }, /^target "cells": .*fewer than 9 images/],
  [{ target: { x: toy.path('nowhere') } }, /^target "x": .*nowhere/],
  [{ target: { x: '' } }, /a name and a path/],
  [{ target: {} }, /at least one target/],
  [{ target, saveEpisodes: toy.path('e.json') }, /one --target with --save-episodes/],
  [{ target: { x: write(toy.path('x.csv'), '') }, perQuery: toy.path('x.csv') }, /which is an input/],
  [{ maxPerClass: 4 }, /^--max-per-class 4 leaves too few images: an episode takes 7/],
  [{ way: 'every' }, /"way"/],
])('refuses %j', async (options, message) => {
  await expect(compare({ ...task, ...options })).rejects.toThrow(message);
});

it('warns where a flag that takes one value is repeated, and not where it gathers several', () => {
  const flags = '--data nowhere --data data --baseline protonet --baseline protonet:b --episodes 2 --json';
  const { status, stderr } = toy.run('compare', '--with', '', ...flags.split(' '));
  expect([status, stderr]).toEqual([0, 'warning: --data takes one value, so "data" replaces "nowhere".\n']);
});

const hasTex = spawnSync('pdflatex', ['--version']).status === 0;

describe.skipIf(!hasTex && !process.env.FEWFOLD_TEX)('a real TeX', () => {
  const compile = (packages, table) => {
    const source = `\\documentclass{article}\n\\usepackage{${packages}}\n\\begin{document}\n${table}\\end{document}\n`;
    const args = ['-interaction=nonstopmode', '-halt-on-error', write(toy.path('paper.tex'), source)];
    const { status, stdout } = spawnSync('pdflatex', args, { cwd: toy.folder, encoding: 'utf8' });
    expect(status, stdout).toBe(0);
    return stdout;
  };

  it('compiles the table of targets, and with graphicx fits it to the line', () => {
    expect(compile('booktabs', latexTable(result))).toContain('Overfull \\hbox');
    expect(compile('booktabs,graphicx', latexTable(result))).not.toContain('Overfull \\hbox');
  });

  it('compiles the table of one dataset, whatever the names', async () => {
    const displayNames = { protonet: '[a]_%&$#{}\\~^<|>', simforest: '*Forêt' };
    compile('booktabs', latexTable(await compare({ ...task, displayNames })));
  });
});
