// Benchmarks as arrays: an .npz of images and labels, for one split or for several.
import { basename } from 'node:path';
import { InputError, listSome } from '@fewfold/core';
import { type Example, joinParts, requireOwnSplits } from '../examples.js';
import type { Folder } from '../folder.js';
import { fileSource, type ImageSource } from '../images/image-source.js';
import { type SplitName, splitNamed, splitWithin, toNfc, wordsOf } from '../names.js';
import { reading } from '../read-file.js';
import { readArrayHeader, readTexts } from './npy.js';
import { imagesOfArray, openNpz, type StoredArray } from './npz.js';

export const NPZ = /\.npz$/i;
const IMAGE_KEYS = ['images', 'image', 'imgs', 'imagedata', 'x', 'features', 'data'];
const LABEL_KEYS = ['labels', 'label', 'targets', 'target', 'y'];
const NAME_KEYS = ['classnames', 'labelnames', 'classes'];

interface ArrayFile {
  readonly source: ImageSource;
  /** What it is called within the dataset. */
  readonly name: string;
  readonly location: string;
  readonly split?: SplitName;
}

export function readArrayFile(path: string): Example[] {
  return readFiles([{ source: fileSource(path), name: basename(path), location: path }]);
}

/** One .npz, or one for each split, anywhere below `root`. */
export function readArrayFolder(root: Folder): Example[] | undefined {
  const found = root.filesBelow(NPZ);
  if (found.length === 0) return undefined;
  if (found.length === 1) return readFiles(found);
  const isScattered = found.some(({ within }) => within.path !== found[0].within.path);
  const files = found.map((file) => {
    const name = isScattered ? file.path : file.name;
    return { ...file, name, split: splitWithin(name) };
  });
  requireOwnSplits(files);
  return readFiles(files);
}

/** Every image of the file, with or without labels. */
export function readArrayImages(path: string): ImageSource[] {
  const sets = arraySets(fileSource(path), path, IMAGE_KEYS);
  return sets.flatMap(({ rows }) => imagesOfArray(rows, path));
}

function readFiles(files: readonly ArrayFile[]): Example[] {
  const parts = files.flatMap((file) =>
    arraySets(file.source, file.location, IMAGE_KEYS).map((set) => ({
      // Beside `test_images`, plain `images` are those to train on.
      split: set.split ?? file.split ?? 'train',
      location: set.rows.location,
      examples: withLabels(imagesOfArray(set.rows, file.name), set, 'images'),
    })),
  );
  return joinParts(parts);
}

type ArraySet = ReturnType<typeof arraySets>[number];

/**
 * The arrays that belong together, for each split that their keys name, as `train_images` does. `rows` has one of
 * the `wanted` keys, of which messages advise the first.
 */
export function arraySets(source: ImageSource, location: string, wanted: readonly string[]) {
  const arrays = reading(location, () => openNpz(source, location)).map((array) => {
    const words = wordsOf(array.key);
    const role = words.filter((word) => !splitNamed(word)).join('');
    return { ...array, role, split: words.map(splitNamed).find(Boolean) };
  });
  const find = (roles: readonly string[], split?: SplitName) => {
    const own = arrays.filter((array) => array.split === split);
    return roles.flatMap((role) => own.filter((array) => array.role === role)).at(0);
  };
  const keys = arrays.map(({ key }) => key);
  const splits = new Set(arrays.map(({ split }) => split));
  const sets = [...splits].flatMap((split) => {
    const [rows, labels, names] = [wanted, LABEL_KEYS, NAME_KEYS].map((roles) => find(roles, split));
    return rows ? { split, keys, rows, labels, names: names ?? find(NAME_KEYS) } : [];
  });
  if (sets.length > 0) return sets;
  throw new InputError(
    `${location} has the arrays ${listSome(keys, 10)}. Name them "${wanted[0]}" and "labels", or "train_${wanted[0]}" and so on.`,
  );
}

/** Gives the rows of a set their classes. `noun` is what messages call them. */
export function withLabels(rows: readonly ImageSource[], set: ArraySet, noun: string): Example[] {
  const { labels, names, keys } = set;
  if (!labels) {
    throw new InputError(
      `${set.rows.location} has no labels among the arrays ${listSome(keys, 10)}. Save them as "labels".`,
    );
  }
  const values = reading(labels.location, () => labelsOf(labels, rows.length, noun));
  const named = names ? reading(names.location, () => readTexts(names.read())) : [];
  const isIndexed =
    new Set(named).size === named.length &&
    values.every((value) => /^\d+$/.test(value) && Number(value) < named.length);
  const classes = isIndexed ? values.map((value) => named[Number(value)]) : values;
  return rows.map((image, row) => ({ image, label: toNfc(classes[row]) }));
}

/** One label for each image, or one row of zeros with a single one. */
function labelsOf({ read }: StoredArray, count: number, noun: string): string[] {
  const bytes = read();
  const [{ shape }, values] = [readArrayHeader(bytes), readTexts(bytes)];
  const blank = values.findIndex((value) => value === '' || value === 'NaN');
  if (values.length === count && blank >= 0) throw new InputError(`row ${blank} has no class.`);
  if (values.length === count) return values;
  if (shape.length !== 2 || shape[0] !== count)
    throw new InputError(
      `it has the shape (${shape.join(', ')}), and there are ${count} ${noun}. Give each one label.`,
    );
  return Array.from({ length: count }, (_, row) => {
    const marks = values.slice(row * shape[1], (row + 1) * shape[1]);
    if (marks.filter((mark) => mark !== '0').join() === '1') return String(marks.indexOf('1'));
    throw new InputError(`row ${row} does not mark exactly one class.`);
  });
}
