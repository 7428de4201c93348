// The CPU time of listing, hashing and preprocessing images, for docs/preprocessing.md.
// Usage: npm run bench:images
import { join } from 'node:path';
import type { ImageRef, Preprocess } from '@fewfold/core';
import { digestOf, imageFromBytes, openDataset, sourceOf } from '@fewfold/datasets';
import { loadPixels, planPreprocess } from '@fewfold/vision';
import { jpegOf } from './harness/jpegs.js';

const shared = process.env.FEWFOLD_SHARED;
if (!shared) {
  console.error('Usage: FEWFOLD_SHARED=FOLDER npm run bench:images');
  process.exit(2);
}

/** Prints the mean over `count` items. It includes the threads that compile code and collect garbage. */
async function time<Result>(
  label: string,
  count: number,
  work: () => Result | Promise<Result>,
): Promise<Result> {
  const start = process.cpuUsage();
  const result = await work();
  const { user, system } = process.cpuUsage(start);
  console.log(`| ${label} | ${Number(((user + system) / 1000 / count).toPrecision(2))} ms |`);
  return result;
}

function timeLoading(label: string, images: ImageRef[], preprocess: Preprocess): Promise<void> {
  const plan = planPreprocess(preprocess);
  return time(label, images.length, async () => {
    for (const image of images) await loadPixels(sourceOf(image), plan);
  });
}

const testImages = async (name: string) => {
  const { test = [] } = await openDataset(join(shared, 'data', name), { warn: console.warn });
  return test.flatMap(({ images }) => images);
};

console.log('| Work | CPU time |\n|---|---|');
const cifar = await time('List CIFAR-FS, a zip of 28,000 images', 1, () => testImages('cifar-fs.zip'));
await time('Hash its 12,000 test images', 1, () => cifar.map(digestOf));
await timeLoading('32x32 PNG in a zip', cifar, { resize: [32, 32] });
await timeLoading(
  '105x105 1-bit PNG in a zip, `sung-omniglot`',
  await testImages('omniglot.zip'),
  'sung-omniglot',
);
const small = imageFromBytes(await jpegOf(cifar[0], 84, 84));
await timeLoading('84x84 JPEG, `infopatch`', Array(3000).fill(small), 'infopatch');
