// Benchmarks as arrays: an .npz of images and labels, for one split or for several.
import { basename } from 'node:path';
import { groupBy, InputError, listSome } from '@fewfold/core';
import { type Classes, type Folder, type Layout, walk } from '../folder.js';
import { type ImageSource, reading } from '../images/image-source.js';
import { joinPath, type SplitName, splitNamed, splitWithin, toNfc, wordsOf } from '../names.js';
import { readSplits } from '../read-splits.js';
import { readArrayHeader, readTexts } from './npy.js';
import { imagesOfArray, openNpz, type StoredArray } from './npz.js';

export const NPZ = /\.npz$/i;
const LABEL_KEYS = ['labels', 'label', 'targets', 'target', 'y'];
const NAME_KEYS = ['classnames', 'labelnames', 'classes'];

/** What the rows of an array are. */
interface Contents {
  /** The keys that it may go by. Messages advise the first. */
  readonly keys: readonly string[];
  rowsOf(array: StoredArray, name: string, split?: SplitName): ImageSource[];
}

const IMAGES: Contents = {
  keys: ['images', 'image', 'imgs', 'imagedata', 'x', 'features', 'data'],
  rowsOf: imagesOfArray,
};

export interface ArraySplit {
  /** Where the keys name one, as `train_images` does. */
  readonly split?: SplitName;
  readonly location: string;
  readonly classes: Classes;
}

export function readArrayFile(path: string): Layout {
  return layoutOfArrays(readArrays({ kind: 'file', name: path, path }, basename(path), path));
}

/** One .npz, or one for each split, anywhere below `root`. */
export function readArrayFolder(root: Folder): Layout | undefined {
  const holders = [...walk({ path: '', folder: root })].filter(({ folder }) =>
    [...folder.files.keys()].some((name) => NPZ.test(name)),
  );
  const files = holders.flatMap(({ path, folder }) =>
    [...folder.files]
      .filter(([name]) => NPZ.test(name))
      .map(([name, source]) => ({
        source,
        location: `${folder.location}/${name}`,
        name: holders.length > 1 ? joinPath(path, name) : name,
      })),
  );
  if (files.length === 0) return undefined;
  if (files.length > 1 && !files.every(({ name }) => splitWithin(name))) {
    const names = files.map(({ name }) => name);
    throw new InputError(
      `${root.location} holds several .npz files, and not each is named for a split: ${listSome(names, 5)}. ` +
        'Name one of them as the dataset.',
    );
  }
  return layoutOfArrays(
    files.flatMap(({ source, name, location }) =>
      readArrays(source, name, location).map((each) => ({
        ...each,
        split: each.split ?? (files.length > 1 ? splitWithin(name) : undefined),
      })),
    ),
  );
}

function layoutOfArrays(found: ArraySplit[]): Layout {
  if (found.length === 1) return { unsplit: found[0].classes };
  // Beside `test_images`, plain `images` are those to train on.
  return readSplits(
    found.map((each) => ({ ...each, split: each.split ?? 'train' })),
    ({ classes }) => classes,
  );
}

/** `name` is what the file is called within the dataset. */
export function readArrays(
  source: ImageSource,
  name: string,
  location: string,
  contents = IMAGES,
): ArraySplit[] {
  const { groups, keys, using } = openGroups(source, location, contents);
  return groups.map(({ split, images: imageKey, labels: labelKey, names: nameKey }) => {
    if (!labelKey) {
      throw new InputError(
        `${location} has no labels for "${imageKey}", only ${listSome(keys, 10)}. Save them as "labels".`,
      );
    }
    const images = using(imageKey, (array) => contents.rowsOf(array, `${name}/${imageKey}`, split));
    const labels = using(labelKey, (array) =>
      labelsOf(array, images.length, contents === IMAGES ? 'images' : 'rows'),
    );
    const names = nameKey ? using(nameKey, ({ read }) => readTexts(read())) : [];
    const isIndexed =
      new Set(names).size === names.length &&
      labels.every((label) => /^\d+$/.test(label) && Number(label) < names.length);
    const classes = groupBy(images, (_, row) => toNfc(isIndexed ? names[Number(labels[row])] : labels[row]));
    return { split, location, classes };
  });
}

/** Every image of the file, with or without labels. */
export function readArrayImages(path: string): ImageSource[] {
  const { groups, using } = openGroups({ kind: 'file', name: path, path }, path);
  return groups.flatMap(({ images }) => using(images, (array) => imagesOfArray(array, `${path}/${images}`)));
}

/** The keys that belong together, for each split. */
function openGroups(source: ImageSource, location: string, { keys: wanted } = IMAGES) {
  const arrays = reading(location, () => openNpz(source));
  const keys = [...arrays.keys()];
  const parsed = keys.map((key) => ({
    key,
    split: wordsOf(key).map(splitNamed).find(Boolean),
    role: wordsOf(key)
      .filter((word) => !splitNamed(word))
      .join(''),
  }));
  const groups = [...new Set(parsed.map(({ split }) => split))].flatMap((split) => {
    const keyFor = (roles: readonly string[], within?: SplitName) =>
      roles.flatMap((role) => parsed.filter((each) => each.split === within && each.role === role))[0]?.key;
    const [images, labels, names] = [wanted, LABEL_KEYS, NAME_KEYS].map((roles): string | undefined =>
      keyFor(roles, split),
    );
    return images ? { split, images, labels, names: names ?? keyFor(NAME_KEYS) } : [];
  });
  if (groups.length === 0) {
    throw new InputError(
      `${location} has the arrays ${listSome(keys, 10)}. Name them "${wanted[0]}" and "labels", or "train_${wanted[0]}" and so on.`,
    );
  }
  const using = <T>(key: string, work: (array: StoredArray) => T): T =>
    reading(`"${key}" in ${location}`, () => work(arrays.get(key) as StoredArray));
  return { groups, keys, using };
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
