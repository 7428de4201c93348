// Stored embeddings as a dataset, in any form of docs/features.md.
import { readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { type ImageRef, InputError, listSome, type Vector } from '@fewfold/core';
import { NPZ } from '../arrays/array-layout.js';
import { type Dataset, type DatasetOptions, datasetOf } from '../dataset.js';
import { type Example, inSplit, joinParts, type ReadPart } from '../examples.js';
import { sourceOf } from '../images/image-ref.js';
import { pickled } from '../left-out.js';
import { isJunk, type SplitName, splitNamed, splitWithin } from '../names.js';
import { reading } from '../read-file.js';
import { indexOf, readNpy, readNpz } from './numpy.js';
import type { Row } from './row.js';

const [NPY, PARQUET, PICKLE] = [/\.npy$/i, /\.parquet(\.\w+)?$/i, /\.(plk|pkl|pickle|pckl|pth|pt\d*)$/i];

export interface Features extends Dataset {
  /** Of one embedding. */
  readonly shape: readonly number[];
}

/** The embedding that stands in for this image, if it is a row of stored features. */
export function featuresOf(image: ImageRef): Vector | undefined {
  return (sourceOf(image) as Partial<Row>).vector;
}

/** Every file that `openFeatures` reads. */
export function featureFiles(path: string): string[] {
  return tablesAt(path).flatMap((file) => (NPY.test(file) ? [file, indexOf(file)] : file));
}

/** Reads a file, or a folder with a file for each split, into memory. */
export async function openFeatures(path: string, options: DatasetOptions): Promise<Features> {
  const files = tablesAt(path);
  if (files.length > 1) requireOneEach(path, files);
  const found: ReadPart[] = [];
  for (const file of files) found.push(...(await readFile(file)));
  const shapes = found.map(({ examples }) => (examples[0].image as Row).shape);
  const odd = shapes.findIndex((shape) => `${shape}` !== `${shapes[0]}`);
  if (odd >= 0) {
    const [a, b] = [0, odd].map(
      (i) => `${shapes[i].join(' x ')} values in ${found[i].split ?? 'train'} (${found[i].location})`,
    );
    throw new InputError(`rows have ${a}, and ${b}. Take every split from one model.`);
  }
  return { ...datasetOf(examplesOfParts(found), path, options), shape: shapes[0] };
}

function requireOneEach(path: string, files: readonly string[]): void {
  const splits = new Set(files.map(splitOfFile).filter(Boolean));
  if (splits.size === files.length) return;
  const names = files.map((file) => relative(path, file));
  throw new InputError(
    `${path} must hold one set of features for each of train, val and test, named for it, and it has ` +
      `${listSome(names, 6)}. Name one file, or put one model's files in a folder of their own.`,
  );
}

function examplesOfParts(found: readonly ReadPart[]): Example[] {
  const [{ split, examples }] = found;
  // Classes that are held out already are tested whole. That is also how a setting is chosen on val.
  const isHeldOut = split === 'test' || split === 'val';
  if (found.length === 1 && isHeldOut) return inSplit('test', examples);
  return joinParts(found.map((part) => ({ ...part, split: part.split ?? 'train' })));
}

/** EasyFSL names the folder for the split, and the file for the model. */
function splitOfFile(file: string): SplitName | undefined {
  const name = basename(file)
    .replace(PARQUET, '')
    .replace(/\.np[yz]$/i, '');
  return splitNamed(name) ?? splitNamed(basename(dirname(file))) ?? splitWithin(name);
}

async function readFile(file: string): Promise<ReadPart[]> {
  const split = splitOfFile(file);
  if (NPZ.test(file)) return readNpz(file, split);
  if (NPY.test(file)) return readNpy(file, split);
  const { readParquet } = await import('./parquet.js');
  return readParquet(file, split);
}

function tablesAt(path: string): string[] {
  const filesIn = (folder: string): string[] =>
    readdirSync(folder)
      .filter((name) => !isJunk(name))
      .sort()
      .flatMap((name) => {
        const each = join(folder, name);
        return folder === path && splitNamed(name) && statSync(each).isDirectory() ? filesIn(each) : each;
      });
  const files = reading(`the features ${path}`, () =>
    statSync(path).isDirectory() ? filesIn(path) : [path.replace(/\.index\.json$/i, '.npy')],
  );
  const tables = files.filter((file) => [NPZ, NPY, PARQUET].some((ending) => ending.test(file)));
  if (tables.length > 0) return tables;
  if (files.some((file) => PICKLE.test(file))) throw pickled(path, 'is pickled');
  throw new InputError(
    `${path} holds no features. Give an .npz, a Parquet file or the .npy of "embed --out", or a folder with one for each split.`,
  );
}
