// Files that list class folders: EasyFSL's EasySet JSON, and the split lists of CIFAR-FS and Omniglot.
import { InputError, listSome, memo, parseJson } from '@fewfold/core';
import {
  type Classes,
  type Folder,
  hasOwnImages,
  imagesIn,
  type Place,
  placeAt,
  type TextFile,
} from './folder.js';
import type { ImageSource } from './images/image-source.js';
import { cleanPath, fieldsOf, joinPath, linesOf, suffixesOf, toNfc } from './names.js';

/** Each rotation of an Omniglot character is a class of its own (Vinyals et al., 2016). */
export const ROTATED_CLASS = /\/rot(000|090|180|270)$/;

export function isEasySet({ text }: TextFile): boolean {
  return /class_(names|roots)/i.test(text);
}

export function readEasySet(file: TextFile, root: Folder): Classes {
  const { names, roots } = parseEasySet(file);
  const classes: Classes = new Map();
  const missing: string[] = [];
  for (const [i, name] of names.entries()) {
    // EasyFSL reads a path from wherever Python runs, which is at or above the file's own folder.
    const path = cleanPath(roots[i]);
    const above = ['..', '../..', '../../..'].map((up) => joinPath(up, path));
    const place = firstWithImages(root, [path, ...above, ...suffixesOf(path)]);
    if (place) classes.set(name, (classes.get(name) ?? []).concat(imagesIn(place)));
    else missing.push(`"${roots[i]}"`);
  }
  refuseMissing(file, missing, `Give paths from ${root.location}.`);
  return classes;
}

function parseEasySet({ location, text }: TextFile): { names: string[]; roots: string[] } {
  const { class_names: names, class_roots: roots } = fieldsOf(parseJson(text, location));
  const holds = (list: unknown, types: string[]): list is string[] =>
    Array.isArray(list) && list.every((item) => types.includes(typeof item));
  if (holds(names, ['string', 'number']) && holds(roots, ['string']) && names.length === roots.length) {
    return { names: names.map((name) => toNfc(String(name).trim())), roots };
  }
  throw new InputError(
    `${location} is not an EasySet file. It needs "class_names" and "class_roots", two lists of one length.`,
  );
}

export function readSplitList(file: TextFile, root: Folder): Classes {
  const classes: Classes = new Map();
  const missing: string[] = [];
  for (const name of classesListed(file)) {
    const images = memo(classes, name, () => imagesOfClass(root, name));
    if (images.length === 0) missing.push(`"${name}"`);
  }
  refuseMissing(file, missing, `Put each class in data/CLASS/ under ${root.location}.`);
  return classes;
}

/** Tells a split list from a note that happens to be called test.txt. */
export function isSplitList(file: TextFile, root: Folder): boolean {
  if (/[\\/]splits[\\/]/i.test(file.location.slice(root.location.length))) return true;
  return classesListed(file)
    .slice(0, 5)
    .some((name) => imagesOfClass(root, name).length > 0);
}

function classesListed({ text }: TextFile): string[] {
  return linesOf(text).flatMap((line) => cleanPath(line.trim()) || []);
}

function imagesOfClass(root: Folder, name: string): ImageSource[] {
  const find = (path: string) =>
    firstWithImages(root, [joinPath('data', path), joinPath('images', path), path]);
  const plain = find(name);
  if (plain) return imagesIn(plain);
  const [suffix, degrees] = ROTATED_CLASS.exec(name) ?? [];
  const upright = suffix && find(name.slice(0, -suffix.length));
  if (!upright) return [];
  const rotation = Number(degrees) as 0 | 90 | 180 | 270;
  return imagesIn(upright).map((image) =>
    rotation ? { ...image, name: `${image.name}#rot${degrees}`, rotation } : image,
  );
}

function firstWithImages(root: Folder, paths: string[]): Place | undefined {
  for (const path of paths) {
    const place = placeAt(root, path);
    if (place && hasOwnImages(place.folder)) return place;
  }
  return undefined;
}

function refuseMissing({ location }: TextFile, missing: string[], advice: string): void {
  if (missing.length === 0) return;
  throw new InputError(
    `${location} lists classes that have no folder of images: ${listSome(missing, 3)}. ${advice}`,
  );
}
