// Stored embeddings as a dataset, in any form of docs/features.md.
import { readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { type ImageRef, InputError, listSome, type Vector } from '@fewfold/core';
import { type ArraySplit, NPZ } from '../arrays/array-layout.js';
import { type Dataset, type DatasetOptions, datasetOf } from '../dataset.js';
import type { Layout } from '../folder.js';
import { sourceOf } from '../images/image-ref.js';
import { reading } from '../images/image-source.js';
import { isJunk, type SplitName, splitNamed, splitWithin } from '../names.js';
import { indexOf, readNpy, readNpz } from './numpy.js';
import { Row } from './row.js';

const [NPY, PARQUET, PICKLE] = [/\.npy$/i, /\.parquet(\.\w+)?$/i, /\.(plk|pkl|pickle|pckl|pth|pt\d*)$/i];

export interface Features extends Dataset {
  /** Of one embedding. */
  readonly shape: readonly number[];
}

/** The embedding that stands in for this image, if it is a row of stored features. */
export function featuresOf(image: ImageRef): Vector | undefined {
  const source = sourceOf(image);
  return source instanceof Row ? source.vector : undefined;
}

/** Every file that `openFeatures` reads. */
export function featureFiles(path: string): string[] {
  return tablesAt(path).flatMap((file) => (NPY.test(file) ? [file, indexOf(file)] : file));
}

/** Reads a file, or a folder with a file for each split, into memory. */
export async function openFeatures(path: string, options: DatasetOptions): Promise<Features> {
  const files = tablesAt(path);
  const named = files.map(splitOfFile);
  if (files.length > 1) requireOneEach(path, files, named);
  const found: ArraySplit[] = [];
  for (const [i, file] of files.entries()) {
    for (const part of await readFile(file, named[i])) found.push({ ...part, split: part.split ?? named[i] });
  }
  const shapes = found.map(({ classes }) => ([...classes.values()][0][0] as Row).shape);
  const odd = shapes.findIndex((shape) => `${shape}` !== `${shapes[0]}`);
  if (odd >= 0) {
    const [a, b] = [0, odd].map(
      (i) => `${shapes[i].join(' x ')} values in ${found[i].split ?? 'train'} (${found[i].location})`,
    );
    throw new InputError(`rows have ${a}, and ${b}. Take every split from one model.`);
  }
  return { ...datasetOf(layoutOf(path, found), path, options), shape: shapes[0] };
}

function layoutOf(path: string, found: readonly ArraySplit[]): Layout {
  const [{ split, classes }] = found;
  // Classes that are held out already are tested whole. That is also how a setting is chosen on val.
  if (found.length === 1)
    return split === 'test' || split === 'val' ? { test: classes } : { unsplit: classes };
  const splits = found.map(({ split }) => split ?? 'train');
  const locations = found.map(({ location }) => location);
  requireOneEach(path, locations, splits);
  return Object.fromEntries(found.map(({ classes }, i) => [splits[i], classes]));
}

function requireOneEach(
  path: string,
  files: readonly string[],
  splits: readonly (SplitName | undefined)[],
): void {
  if (!splits.includes(undefined) && new Set(splits).size === splits.length) return;
  const names = files.map((file) => relative(path, file) || basename(file));
  throw new InputError(
    `${path} must hold one set of features for each of train, val and test, named for it, and it has ` +
      `${listSome(names, 6)}. Name one file, or put one model's files in a folder of their own.`,
  );
}

/** EasyFSL names the folder for the split, and the file for the model. */
function splitOfFile(file: string): SplitName | undefined {
  const name = basename(file)
    .replace(PARQUET, '')
    .replace(/\.np[yz]$/i, '');
  return splitNamed(name) ?? splitNamed(basename(dirname(file))) ?? splitWithin(name);
}

async function readFile(file: string, split?: SplitName): Promise<ArraySplit[]> {
  if (NPZ.test(file)) return readNpz(file, split);
  return NPY.test(file) ? readNpy(file) : (await import('./parquet.js')).readParquet(file, split);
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
  throw new InputError(
    files.some((file) => PICKLE.test(file))
      ? `${path} is pickled, and a pickle can run code. Convert it first: python -m fewfold_export convert PICKLES --out FOLDER.`
      : `${path} holds no features. Give an .npz, a Parquet file or the .npy of "embed --out", or a folder with one for each split.`,
  );
}
