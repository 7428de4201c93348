// The CPU time of listing, hashing and preprocessing images, for docs/preprocessing.md.
// Usage: npm run bench:images
import { join } from 'node:path';
import type { ImageRef, Preprocess } from '@fewfold/core';
import {
  decodeImage,
  digestOf,
  imageFromBytes,
  loadPixels,
  openDataset,
  planPreprocess,
  resize,
  sourceOf,
} from '@fewfold/vision';
import sharp from 'sharp';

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

/** An enlarged image under fine noise, so that it compresses about as a photo does. */
async function jpegOf(image: ImageRef, width: number, height: number): Promise<ImageRef> {
  const { channels, data } = resize(await decodeImage(sourceOf(image)), width, height, 'lanczos');
  const grainy = data.map(
    (value, i) => value ^ (Math.imul(Math.floor(i / channels) ** 2 % 65521, 0x9e3779b1) >>> 28),
  );
  return imageFromBytes(
    await sharp(grainy, { raw: { width, height, channels } }).jpeg({ quality: 90 }).toBuffer(),
  );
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
for (const [width, height, count, preset] of [
  [84, 84, 3000, 'infopatch'],
  [500, 375, 500, 'imagenet'],
  [4000, 3000, 8, 'dinov2'],
] as const) {
  const images = Array(count).fill(await jpegOf(cifar[0], width, height));
  await timeLoading(`${width}x${height} JPEG, \`${preset}\``, images, preset);
}
