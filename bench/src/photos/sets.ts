// The sets of photos, each as classes to learn from and other images of them to test on.
import { createRandom, type ImageRef, type Split } from '@fewfold/core';
import { imageFromBytes, openDataset, readSource, sourceOf } from '@fewfold/datasets';
import sharp from 'sharp';
import { cifarSplit } from '../harness/cifar.js';
import { shared } from '../harness/environment.js';

export interface Photos {
  readonly train: Split;
  readonly test: Split;
  /** How many support sets a figure is the mean of, where `train` has enough images. */
  readonly draws: number;
}

export const SETS: Readonly<Record<string, () => Promise<Photos>>> = {
  blood: () => zipped('blood'),
  signs: () => zipped('signs'),
  grocery: () => zipped('grocery'),
  cifar: () => cifar(async (image) => image),
  corner: () => cifar(inCorner),
};

/** The support sets of `shot` photos a class: the first by name, then the next, and so on. */
export function supportSets({ train, draws }: Photos, shot: number): Split[] {
  const count = Math.min(draws, Math.floor(train[0].images.length / shot));
  return Array.from({ length: count }, (_, draw) => part(train, draw * shot, (draw + 1) * shot));
}

function part(classes: Split, from: number, to: number): Split {
  return classes.map(({ name, images }) => ({ name, images: images.slice(from, to) }));
}

async function zipped(name: string): Promise<Photos> {
  const { train = [], test = [] } = await openDataset(shared(`data/${name}.zip`), { warn() {} });
  return { train, test, draws: 1 };
}

/** CIFAR-FS's test classes. The first ten images of each are learnt from, and the next twenty are tested on. */
async function cifar(change: (image: ImageRef) => Promise<ImageRef>): Promise<Photos> {
  const classes = [];
  for (const { name, images } of part(await cifarSplit('test'), 0, 30))
    classes.push({ name, images: await Promise.all(images.map(change)) });
  return { train: part(classes, 0, 10), test: part(classes, 10, 30), draws: 5 };
}

/** Enlarged to 96 pixels, and put 16 pixels from two edges of a grey square of 256. */
async function inCorner(image: ImageRef): Promise<ImageRef> {
  const source = sourceOf(image);
  const random = createRandom(0, source.name);
  const [left, top] = [16 + 128 * random.int(2), 16 + 128 * random.int(2)];
  const border = { left, top, right: 160 - left, bottom: 160 - top, background: '#808080' };
  const png = await sharp(readSource(source))
    .resize(96, 96, { kernel: 'cubic' })
    .extend(border)
    .png()
    .toBuffer();
  return imageFromBytes(png, source.name);
}
