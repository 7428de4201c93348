import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Split } from '@fewfold/core';
import fc from 'fast-check';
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

/** The names of each class's images. */
export function names(split: Split): Record<string, string[]> {
  return Object.fromEntries(
    split.map(({ name, images }) => [name, images.map((image) => sourceOf(image).name)]),
  );
}

/** The file with a run of its bytes replaced, or with all from some place on cut off. */
export function damaged(content: string | Uint8Array): fc.Arbitrary<Buffer> {
  const bytes = Buffer.from(content);
  const words = fc
    .constantFrom('', 'null', '-', '[]', '{}', '"', ',', '\n', '<', '9e9')
    .map((word) => Buffer.from(word));
  const place = fc.noBias(fc.nat(bytes.length - 1));
  const overwritten = fc
    .tuple(fc.uint8Array({ minLength: 1, maxLength: 3 }))
    .map(([run]) => [run, run.length] as const);
  const spliced = fc.tuple(words, fc.constantFrom(0, 1, 2, 4, 8, bytes.length));
  return fc
    .tuple(place, fc.oneof(overwritten, spliced))
    .map(([at, [run, removed]]) => Buffer.concat([bytes.subarray(0, at), run, bytes.subarray(at + removed)]));
}
