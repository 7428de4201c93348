// Finds the file that a table's cell names.
import { posix } from 'node:path';
import { InputError, listSome, memo, once } from '@fewfold/core';
import type { Folder, Place } from '../folder.js';
import type { ImageSource } from '../images/image-source.js';
import { cleanPath, endsLikeImage, joinPath, type SplitName, splitWithin, withoutEnding } from '../names.js';

export interface ImageFinder {
  /** Every image of the tree that the cell could mean: by any end of its path, with or without its ending. */
  matches(cell: string): ImageSource[];
  isImage(cell: string): boolean;
  /** The image of a row. Several mean that the row is ambiguous. */
  find(cell: string, label: string, split?: SplitName): ImageSource[];
}

const finders = new WeakMap<Folder, ImageFinder>();

export function finderOf(root: Folder): ImageFinder {
  return memo(finders, root, () => imageFinder(root));
}

/** The image that was found for `cell`, if any. Several are an error. */
export function onlyImage(
  found: readonly ImageSource[],
  place: string,
  cell: string,
): ImageSource | undefined {
  if (found.length < 2) return found[0];
  const names = found.map(({ name }) => name);
  throw new InputError(`${place}: "${cell}" could be any of ${listSome(names, 3)}. Give the whole path.`);
}

function imageFinder(root: Folder): ImageFinder {
  const bases = ['', ...[...root.folders.keys()].filter((name) => /^(images?|imgs|data)$/i.test(name))];
  const places = new Map<string, Place[]>();
  const placesOf = (path: string) =>
    memo(places, path, () => bases.flatMap((base) => root.at(joinPath(base, path)) ?? []));

  const byName = once(() => {
    const index = new Map<string, ImageSource[]>();
    for (const image of root.imagesBelow()) {
      const name = posix.basename(image.name).toLowerCase();
      for (const key of new Set([name, withoutEnding(name)])) memo(index, key, () => []).push(image);
    }
    return index;
  });

  const matches = (cell: string): ImageSource[] => {
    const path = cleanPath(cell);
    const named = byName().get(posix.basename(path).toLowerCase()) ?? [];
    const fitting = (fold: (text: string) => string) =>
      named.filter(({ name }) => [name, withoutEnding(name)].some((own) => endAlike(fold(own), fold(path))));
    const exact = fitting((text) => text);
    return exact.length > 0 ? exact : fitting((text) => text.toLowerCase());
  };

  const find: ImageFinder['find'] = (cell, label, split = 'train') => {
    const { dir, base } = posix.parse(cleanPath(cell));
    const own = cleanPath(label);
    // Under the class's folder first, because two classes may each have a `1.jpg`.
    for (const { path, folder } of [...placesOf(joinPath(own, dir)), ...placesOf(dir)]) {
      const source = folder.files.get(base);
      if (source) return [{ ...source, name: joinPath(path, base) }];
    }
    const all = matches(cell);
    const inClass = all.filter(({ name }) => `/${name}`.includes(`/${own}/`));
    // Where the class has a folder, a namesake in another is not its image.
    const found =
      inClass.length > 0 || (own !== '' && dir === '' && placesOf(own).length > 0) ? inClass : all;
    const inSplit = found.filter(({ name }) => splitWithin(posix.dirname(name)) === split);
    return inSplit.length > 0 ? inSplit : found;
  };
  const isImage = (cell: string) => endsLikeImage(cell) === true || matches(cell).length > 0;
  return { matches, isImage, find };
}

/** Whether one path is the other with more folders in front. */
function endAlike(a: string, b: string): boolean {
  return `/${a}`.endsWith(`/${b}`) || `/${b}`.endsWith(`/${a}`);
}
