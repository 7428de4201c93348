import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { zipSync } from 'fflate';
import { scratch } from '../../../test/support/scratch.js';
import { type Dataset, openDataset } from './dataset.js';
import { sourceOf } from './images/image-ref.js';
import { readSource } from './images/image-source.js';

/** Content by path. Listing decodes nothing, so a short text can stand for an image. */
export type Files = Record<string, string | Uint8Array>;

export function writeFolder(files: Files): string {
  const root = join(scratch(), 'my data');
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return root;
}

export function zipOf(files: Files, level: 0 | 6 = 6): Buffer {
  const entries = Object.entries(files).map(([path, content]) => [path, Buffer.from(content)]);
  return Buffer.from(zipSync(Object.fromEntries(entries), { level }));
}

export function writeZip(files: Files | Buffer): string {
  return join(writeFolder({ 'data.zip': Buffer.isBuffer(files) ? files : zipOf(files) }), 'data.zip');
}

export function under(folder: string, files: Files): Files {
  return Object.fromEntries(Object.entries(files).map(([path, content]) => [`${folder}/${path}`, content]));
}

export async function open(data: Parameters<typeof openDataset>[0], maxPerClass?: number) {
  const warnings: string[] = [];
  const dataset = await openDataset(data, { warn: (message) => warnings.push(message), maxPerClass });
  return { dataset, warnings, contents: contentsOf(dataset) };
}

/** Each split as lines of "class: content content …", in the dataset's order. */
function contentsOf({ image: _, ...splits }: Dataset): Record<string, string[]> {
  const textOf = (ref: Parameters<typeof sourceOf>[0]) => Buffer.from(readSource(sourceOf(ref))).toString();
  return Object.fromEntries(
    Object.entries(splits).map(([split, classes]) => [
      split,
      classes.map(({ name, images }) => `${name}: ${images.map(textOf).join(' ')}`),
    ]),
  );
}
