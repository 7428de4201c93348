import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { bundle, evaluate, predict } from 'fewfold';
import { unzipSync } from 'fflate';
import { describe, expect, it } from 'vitest';
import { writeFolder } from '../packages/datasets/src/testing.js';
import { scratch } from './support/scratch.js';
import { SHARED, shared } from './support/shared.js';
import { write } from './support/toy.js';

describe.skipIf(!SHARED)('the same 30 images in awkward forms', () => {
  const entries = SHARED ? Object.entries(unzipSync(readFileSync(shared('data', 'awkward.zip')))) : [];
  const root = writeFolder(Object.fromEntries(entries.filter(([name]) => !name.endsWith('/'))));
  const cacheDir = scratch();
  const optionsFor = (name, range?) => {
    const preprocess = { mean: [0.5071, 0.4865, 0.4409], std: [0.2673, 0.2564, 0.2762], range };
    const encoders = { conv4: { path: shared('models', 'cifar-fs', 'conv4.onnx'), preprocess } };
    const scorers = { protonet: { type: 'protonet', encoder: 'conv4' } };
    const config = write(join(scratch(), 'adapters.json'), JSON.stringify({ version: 1, encoders, scorers }));
    return { config, cacheDir, threads: 1, scorer: 'protonet', support: join(root, name) };
  };
  const run = async (name, range?) => {
    const { scorers, warnings } = await evaluate(optionsFor(name, range));
    return [scorers.protonet.accuracy.toFixed(2), warnings.filter((text) => text.includes('"range"'))];
  };

  it.each([
    ...['metadata-csv', 'metadata-jsonl', 'one-hot-csv', 'labels-csv', 'ids-csv', 'arrays.npz'].map(
      (name) => [name, '0.90'],
    ),
    ['pgm', '0.80'],
    ['float-tiff', '0.80'],
  ])('%s gives %s', async (name, accuracy) => {
    expect(await run(name)).toEqual([accuracy, []]);
  });

  it('12-bit TIFFs get a warning, from a cold cache and a warm one', async () => {
    for (const _ of ['cold', 'warm'])
      expect((await run('12-bit-tiff'))[1]).toEqual([expect.stringContaining('"range": [0, 4095]')]);
  });

  it('12-bit TIFFs give 0.80 with "range"', async () => {
    expect(await run('12-bit-tiff', [0, 4095])).toEqual(['0.80', []]);
  });

  it('a bundle made from arrays names the rows of arrays', async () => {
    const out = join(scratch(), 'a.fewfold');
    await bundle({ ...optionsFor('arrays.npz'), out });
    const labelsOf = async (name) =>
      (await predict({ bundle: out, images: [join(root, name)], threads: 1 })).predictions.map(
        ({ label }) => label,
      );
    const labels = await labelsOf('arrays.npz');
    expect([new Set(labels).size, labels]).toEqual([5, await labelsOf('clean')]);
  });
});
