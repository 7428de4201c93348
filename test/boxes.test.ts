// Boxes and groups, through the commands.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { createRandom, sha256 } from '@fewfold/core';
import { imageFromFile, openDataset, sourceOf } from '@fewfold/datasets';
import { decodeImage, encodePng } from '@fewfold/vision';
import { audit, bundle, compare, embed, evaluate, explain, predict, predictionsCsv } from 'fewfold';
import { beforeAll, describe, expect, it } from 'vitest';
import { scratch } from './support/scratch.js';
import { PYTHON, ROOT, SHARED, shared } from './support/shared.js';
import { fewfold, node, PIXELS, recorder, toyEncoder, toyImage, write, writeClasses } from './support/toy.js';

const folder = scratch();
const at = (...parts) => join(folder, ...parts);
// An image's embedding is its pixels.
const outputs = [{ name: 'embedding', shape: ['batch', PIXELS] }];
write(at('a.onnx'), toyEncoder(1, { after: [node('Identity', ['flat'], 'embedding')], outputs }));
const config = write(at('adapters.json'), {
  version: 1,
  encoders: { a: { path: 'a.onnx', preprocess: { mean: [0.5], resize: [8, 8] } } },
  scorers: { protonet: { type: 'protonet', encoder: 'a' } },
});
const common = { config, cacheDir: at('cache'), threads: 1 };
const options = { ...common, scorer: 'protonet' };

describe('boxes', () => {
  const CLASSES = ['ant', 'bee', 'cat'];
  const support = at('sheets');
  // Each sheet has one toy image of each class, one above the other.
  beforeAll(async () => {
    const rows = ['file,label,xmin,ymin,xmax,ymax'];
    for (let sheet = 0; sheet < 6; sheet++) {
      const order = createRandom(sheet, 'order').shuffle([...CLASSES]);
      const data = new Uint8Array(3 * PIXELS);
      for (const [i, name] of order.entries()) {
        const bytes = await toyImage(name, sheet, 10);
        data.set((await decodeImage({ kind: 'bytes', name, bytes })).data, i * PIXELS);
        rows.push(`${sheet}.png,${name},0,${8 * i},8,${8 * i + 8}`);
      }
      write(at('sheets', `${sheet}.png`), await encodePng({ width: 8, height: 24, channels: 3, data }));
    }
    write(at('sheets/boxes.csv'), rows.join('\n'));
  });

  it('are evaluated, with an interval that counts their images', async () => {
    const { scorers, ...rest } = await evaluate({ ...options, support, report: at('report.html') });
    expect(rest).toMatchObject({ boxes: true, tested: { ant: 6, bee: 6, cat: 6 }, testedGroups: 6 });
    expect(scorers.protonet.accuracy).toBe(1);
    expect(scorers.protonet.interval[0]).toBeCloseTo(6 / (6 + 1.96 ** 2), 3);
  });

  it('are named by a bundle of boxes, in a CSV that is a table of boxes again', async () => {
    const out = at('boxes.fewfold');
    await bundle({ ...options, support, out });
    const result = await predict({ bundle: out, images: [at('sheets/boxes.csv')], threads: 1 });
    expect(result.predictions[1]).toMatchObject({ file: at('sheets/0.png'), box: [0, 8, 8, 16] });
    const again = await evaluate({
      bundle: out,
      test: write(at('named.csv'), predictionsCsv(result)),
      threads: 1,
    });
    expect(again.scorers.protonet.accuracy).toBe(1);
    const truth = readFileSync(at('sheets/boxes.csv'), 'utf8').match(/ant|bee|cat/g);
    expect(result.predictions.map(({ label }) => label)).toEqual(truth);
  });

  it('give episodes whose support and queries are of different images, and that can be replayed', async () => {
    const given = { ...common, target: { sheets: support }, with: [] };
    const drawn = await compare({
      ...given,
      way: 3,
      shot: 2,
      query: 2,
      episodes: 10,
      saveEpisodes: at('episodes.json'),
    });
    const filesOf = (lists) => lists.flat().map((name) => name.split('#')[0]);
    for (const { Support, Query } of JSON.parse(readFileSync(at('episodes.json'), 'utf8')).episodes)
      expect(filesOf(Query).filter((file) => filesOf(Support).includes(file))).toEqual([]);
    const replayed = await compare({ ...common, data: support, with: [], episodesFile: at('episodes.json') });
    expect(replayed.runs[0].scorers.protonet.accuracy).toBe(drawn.runs[0].scorers.protonet.accuracy);
  });

  it('are audited, embedded and explained', async () => {
    expect((await audit({ ...common, support })).labels).toEqual([]);
    await embed({ ...common, data: support, encoder: 'a', out: at('boxes.npy') });
    expect(JSON.parse(readFileSync(at('boxes.index.json'), 'utf8')).rows[0].file).toMatch(
      /^0\.png#0,\d+,8,\d+$/,
    );
    const images = ['0.png#0,0,8,8', '1.png#0,8,8,16'].map((name) => join(support, name));
    expect(Object.keys((await explain({ ...options, images })).scorers)).toEqual(['protonet']);
  });
});

describe('groups', () => {
  const support = at('patients');
  const pattern = '{label}/{group}_*';
  // A patient's images share a tint under heavy noise, and the classes have nothing else to tell them apart.
  beforeAll(async () => {
    for (let patient = 0; patient < 24; patient++) {
      for (let i = 0; i < 5; i++)
        write(
          join(support, patient % 2 ? 'ill' : 'well', `p${patient}_${i}.png`),
          await toyImage(`tint ${patient}`, i, 25),
        );
    }
  });

  it("keep a patient's tint from passing for the class", async () => {
    const nearest = { ...common, support, scorer: 'linear:a' };
    const [without, within] = [await evaluate(nearest), await evaluate({ ...nearest, pattern })];
    expect(without.scorers['linear:a'].accuracy).toBeGreaterThan(0.95);
    expect(within.scorers['linear:a'].accuracy).toBeLessThan(0.65);
    expect(within.testedGroups).toBe(24);
  });

  it('are warned of where the test images share them', async () => {
    const test = await writeClasses(at('few'), { ill: 1 });
    write(at('few/ill/p1_9.png'), await toyImage('tint 1', 9, 25));
    const { warnings } = await evaluate({ ...options, support, test, pattern });
    expect(warnings).toContainEqual(expect.stringMatching(/share groups with the support set.*: p1\./));
  });

  it('are said to be too few, where a class has one', async () => {
    await expect(evaluate({ ...options, support, pattern: '{group}/*' })).rejects.toThrow('too few groups');
  });

  it('are not taken from a pattern that fits nothing', async () => {
    await expect(evaluate({ ...options, support, pattern: '{label}.*.jpg' })).rejects.toThrow(
      'fits no image of',
    );
  });
});

describe('evaluate', () => {
  it('leads with a verdict that names the classes it covers, then one table and the next command', async () => {
    await writeClasses(at('unequal'), { ant: 1, bee: 12, cat: 4 });
    const run = (...flags) =>
      fewfold(folder, 'evaluate', '--support', 'unequal', '--scorer', 'protonet', ...flags).stdout;
    const [verdict, table, next, ...rest] = run().split('\n\n');
    expect(verdict.replaceAll('\n', ' ')).toMatch(
      /^The scorer "protonet" is right on .* of 16 images.* only 2 of the 3 classes \(bee, cat\), and not ant\..*balanced accuracy/,
    );
    expect(table).toMatch(/^Scorer .* Balanced accuracy/);
    expect(next).toContain('Next: fewfold predict --support unequal --scorer protonet IMAGES');
    expect(rest).toEqual([]);
    expect(run('--details')).toMatch(/^ant +1 +-$/m);
  });

  it('names --max-per-class where that leaves nothing to hold out', async () => {
    await writeClasses(at('capped'), { ant: 3, bee: 3 });
    const { status, stderr } = fewfold(folder, 'evaluate', '--support', 'capped', '--max-per-class', '1');
    expect([status, stderr]).toEqual([2, expect.stringContaining('--max-per-class 1 leaves too few')]);
  });

  it('gives the mean recall as balanced accuracy, and one bar for all folds of all scorers', async () => {
    const reporter = recorder();
    const support = await writeClasses(at('noisy'), { ant: 3, bee: 12 }, 200);
    const { scorers } = await evaluate({
      ...common,
      support,
      scorer: 'protonet,linear:a',
      folds: 1000,
      reporter,
    });
    const { recall, balancedAccuracy, accuracy } = scorers.protonet;
    expect(balancedAccuracy).toBeCloseTo((recall.ant + recall.bee) / 2);
    expect(balancedAccuracy).not.toBeCloseTo(accuracy);
    expect(reporter.work.filter(({ label }) => label.includes('folds'))).toEqual([
      { label: '12 folds for each scorer', total: 24 },
    ]);
  });

  it('refuses a count that can only be a slip', async () => {
    await expect(evaluate({ ...options, support: at('noisy'), folds: 1e9 })).rejects.toThrow(
      'the limit is 10000',
    );
    await expect(compare({ ...common, data: at('noisy'), episodes: 1e9 })).rejects.toThrow(
      'the limit is 1000000',
    );
  });
});

describe.skipIf(!SHARED || !PYTHON)('blood smears', () => {
  const zip = shared('data/smears.zip');
  beforeAll(() => execFileSync(PYTHON, [join(ROOT, 'test/support/smears.py'), zip], { cwd: folder }));

  it('give the same figures as Pascal VOC, COCO, YOLO and a table', async () => {
    const figuresOf = async (support) => {
      const { tested, scorers } = await evaluate({ ...options, support });
      return {
        tested,
        ...scorers.protonet,
        confusions: scorers.protonet.confusions.map(({ count }) => count),
      };
    };
    const expected = await figuresOf(zip);
    expect(Object.values(expected.tested).reduce((a, b) => a + b)).toBe(552);
    for (const form of ['coco', 'yolo', 'table']) expect(await figuresOf(at(form))).toEqual(expected);
  });

  it("have the pixels of Pillow's crops, also over the edge", async () => {
    const digestOf = async (image) => sha256((await decodeImage(sourceOf(image))).data);
    const digests = {};
    for (const image of (await openDataset(zip, { warn() {} })).unsplit.flatMap(({ images }) => images))
      digests[basename(sourceOf(image).name)] = await digestOf(image);
    expect(digests).toEqual(JSON.parse(readFileSync(at('crops.json'), 'utf8')));
    const [name, digest] = readFileSync(at('edge.sha256'), 'utf8').split(' ');
    expect(await digestOf(imageFromFile(at('table/images', name)))).toBe(digest);
  });
});
