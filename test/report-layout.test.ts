// Every report, with long names throughout, on a phone, on a desktop and on paper.
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { audit, compare, evaluate, explain } from 'fewfold';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { CHROMIUM, launchChromium } from '../scripts/src/chromium.js';
import { layoutFaults } from './support/layout.js';
import { pluginOf, toyImage, toyProject, write, writeClasses } from './support/toy.js';

const toy = await toyProject();
const long = (i) => `Great_Britain_and_Ireland_${i}_WARBLER_IN_WINTER_PLUMAGE`;
const sizes = (from, to, size) =>
  Object.fromEntries(Array.from({ length: to - from }, (_, i) => [long(from + i), size]));
const support = await writeClasses(toy.path('birds'), sizes(0, 8, 10), 90);
const other = await writeClasses(toy.path('fish'), sizes(8, 14, 10), 90);
const test = await writeClasses(toy.path('held'), sizes(0, 1, 14), 5, 500);
// Nine copies of a photo in one class, and a tenth in another.
const copy = (label, i) => `${long(label)}/IMG_20240607_101530_copy_of_copy_${i}.png`;
for (let i = 0; i < 10; i++) write(toy.path('birds', copy(i < 9 ? 0 : 1, i)), await toyImage('twin', 0));

const names = [
  'prototypical-network-conv4-seed-1',
  'prototypical-network-conv4-seed-2',
  'second-encoder-as-a-plug-in',
];
const scorers = {
  [names[0]]: { type: 'protonet', encoder: 'a', temperature: 50 },
  [names[1]]: { type: 'protonet', encoder: 'a', distance: 'cosine' },
  [names[2]]: { type: 'centroid', encoder: 'b' },
  loud: { type: 'loud' },
};
const loud = (context) => {
  for (let i = 0; i < 12; i++) context.warn(`my_folder/${i} is doubtful.`);
  return context.scorer('protonet');
};
const options = { ...toy.amended({ scorers }), plugins: [pluginOf({ loud })], threads: 1 };
const episodes = { ...options, baseline: names.slice(0, 2), with: names[2], way: 3, query: 4, episodes: 20 };
const data = { train: 'data/train', val: 'data/val', test: 'birds' };

const REPORTS = {
  compare: (report) => compare({ ...episodes, ...toy.amended({ scorers, data }), shot: [1, 2], report }),
  targets: (report) =>
    compare({ ...episodes, target: { 'birds-of-the-coast': support, fish: other }, shot: [1, 2, 3], report }),
  evaluate: (report) =>
    evaluate({ ...options, support, scorer: [names[0], 'loud'], strangers: other, report }),
  'held-out': (report) => evaluate({ ...options, support, test, scorer: 'whitened:a', report }),
  audit: (report) => audit({ ...options, support, report }),
};

/** A4 is 210 mm wide, of which the page's margins leave 182. */
const SCREENS = { 'a phone': [375, 'screen'], 'a desktop': [1100, 'screen'], A4: [688, 'print'] };

describe.skipIf(!CHROMIUM && !process.env.CI)('in a browser,', () => {
  let browser: Browser;
  beforeAll(async () => {
    for (const [name, make] of Object.entries(REPORTS)) await make(toy.path(`${name}.html`));
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  async function open(name, [width, media] = SCREENS['a desktop']) {
    const page = await browser.newPage({ viewport: { width, height: 900 } });
    await page.emulateMedia({ media });
    await page.goto(pathToFileURL(toy.path(`${name}.html`)).href);
    return page;
  }

  describe.each(Object.keys(REPORTS))('the report %s', (name) => {
    it.each(Object.keys(SCREENS))('has no clipped or overlapping text on %s', async (screen) => {
      const page = await open(name, SCREENS[screen]);
      await page.$$eval('details', (all) => all.map((each) => each.setAttribute('open', '')));
      expect(await page.evaluate(layoutFaults)).toEqual([]);
    });
  });

  it('the test of layouts sees a table that is too wide, and cells that overlap', async () => {
    const page = await browser.newPage({ viewport: { width: 375, height: 900 } });
    await page.setContent(`<div class="scroll" style="overflow:auto"><table width="900"><td align="right">far</table></div>
      <table style="table-layout:fixed;width:60px"><td>something<td>another</table>`);
    expect(await page.evaluate(layoutFaults)).toEqual(
      expect.arrayContaining(['"far" leaves its div', '"another" lies over "something"']),
    );
  });

  it('closed panels are printed whole, and the verdict may start on the first page', async () => {
    const page = await open('compare', SCREENS.A4);
    const shown = await page.$$eval('.panel:not([open]) h4', (all) =>
      all.map((each) => each.checkVisibility()),
    );
    expect(new Set(shown)).toEqual(new Set([true]));
    expect(await page.$eval('.card', (card) => getComputedStyle(card).breakInside)).toBe('auto');
  });

  it('the plot of classes has their whole names', async () => {
    const page = await open('compare', SCREENS['a phone']);
    const labels = await page.locator('#classes .panel[open] .strips > span').allInnerTexts();
    expect(labels.filter(Boolean).sort()).toEqual(Object.keys(sizes(0, 8, 0)));
  });

  it('near-copies show a photo of each of their classes, and name every file', async () => {
    const set = (await open('audit')).locator('#duplicates li').first();
    expect(await set.locator('figcaption').allTextContents()).toContain(copy(1, 9));
    for (let i = 0; i < 9; i++) expect(await set.textContent()).toContain(copy(0, i));
  });

  it('confusions name the files that were answered wrongly', async () => {
    const { scorers } = await REPORTS.evaluate(undefined);
    const text = await (await open('evaluate')).textContent('#confusions');
    for (const file of scorers[names[0]].confusions[0].files) expect(text).toContain(file);
  });

  it('an accuracy comes with the photos and the classes that it rests on', async () => {
    const page = await open('held-out');
    expect(await page.innerText('h1')).toMatch(/% right on 14 held-out photos, of 1 of the 8 classes$/);
    expect(await page.innerText('header')).toContain(`Tested: ${long(0)}.\n\nNot tested: ${long(1)}, `);
    expect(await (await open('evaluate')).innerText('header th:last-child')).toBe('Balanced accuracy, %');
  });

  it('every warning is there, as it was written', async () => {
    const page = await open('evaluate', SCREENS.A4);
    for (let i = 0; i < 12; i++) expect(await page.innerText('aside')).toContain(`my_folder/${i} is`);
    const transform = (item) => getComputedStyle(item, '::first-letter').textTransform;
    expect(await page.$eval('aside li', transform)).toBe('none');
  });
});

it('the picture of an explanation shortens two long names to two different texts', async () => {
  const images = [0, 1].map((label) => toy.path('birds', long(label), '100.png'));
  await explain({ ...options, scorer: names.slice(0, 2), images, out: toy.path('pair.svg') });
  const shortened = readFileSync(toy.path('pair.svg'), 'utf8').match(/>[^<]*…[^<]*</g);
  expect(new Set(shortened).size).toBe(4);
});
