// Files that pandas, Hugging Face and NumPy wrote.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { featuresOf, listImages, openDataset, openFeatures, sourceOf } from '@fewfold/datasets';
import { decodeImage } from '@fewfold/vision';
import fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { damaged } from '../packages/datasets/src/testing.js';
import { scratch } from './support/scratch.js';
import { PYTHON, ROOT } from './support/shared.js';

const folder = scratch();
const pixelsOf = async (image) => [...(featuresOf(image) ?? (await decodeImage(sourceOf(image))).data)];

async function read(name, open = openDataset) {
  const warnings = [];
  const { unsplit } = await open(join(folder, name), { warn: (message) => warnings.push(message) });
  const classes = unsplit.map(async ({ name, images }) => [name, await Promise.all(images.map(pixelsOf))]);
  return { classes: await Promise.all(classes), warnings };
}

describe.skipIf(!PYTHON)('labelled data from Python', () => {
  beforeAll(() => execFileSync(PYTHON, [join(ROOT, 'test/support/labelled.py')], { cwd: folder }));
  const ARRAYS = ['fortran', 'big-endian', 'int64'];

  it.each([
    'snappy',
    'zstd',
    'lz4',
    'zstd/labels.parquet',
    ...ARRAYS.flatMap((name) => [`${name}.npz`, `${name}-compressed.npz`]),
  ])('%s gives the images of the class folders', async (name) =>
    expect(await read(name)).toEqual(await read('folders')),
  );

  it.each(['zstd-features.parquet', ...ARRAYS.map((name) => `${name}-features.npz`)])(
    '%s gives its values as features',
    async (name) => expect(await read(name, openFeatures)).toEqual(await read('folders')),
  );

  it("Hugging Face's shards give named classes, and unlabelled rows are only to be named", async () => {
    const { classes, warnings } = await read('hub');
    expect(classes).toEqual((await read('folders')).classes);
    expect(warnings).toEqual([2, 1].map((count) => expect.stringContaining(`unlabelled: ${count}.`)));
    expect(await listImages([join(folder, 'hub/data/test-00000-of-00001.parquet')])).toHaveLength(2);
  });

  it.each([
    'zstd/labels.parquet',
    'lz4/labels.parquet',
    'hub/data/train-00000-of-00002.parquet',
    'fortran.npz',
  ])('a damaged %s is read, or refused by name', async (name) => {
    const path = join(folder, name.replace(/[^/]*\./, 'damaged.'));
    await fc.assert(
      fc.asyncProperty(damaged(readFileSync(join(folder, name))), async (bytes) => {
        writeFileSync(path, bytes);
        await openDataset(path, { warn() {} }).catch((error) =>
          expect([error.name, error.message]).toEqual(['InputError', expect.stringContaining(path)]),
        );
      }),
      { seed: 1, numRuns: 100 },
    );
  });
});
