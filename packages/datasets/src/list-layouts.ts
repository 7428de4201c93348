// Files that list class folders: EasyFSL's EasySet JSON, and the split lists of CIFAR-FS and Omniglot.
import { InputError, listSome, parseJson } from '@fewfold/core';
import type { Example } from './examples.js';
import type { Folder, TextFile } from './folder.js';
import type { ImageSource } from './images/image-source.js';
import { cleanPath, fieldsOf, joinPath, linesOf, suffixesOf, toNfc } from './names.js';

/** Each rotation of an Omniglot character is a class of its own (Vinyals et al., 2016). */
export const ROTATED_CLASS = /\/rot(000|090|180|270)$/;

export function isEasySet({ text }: TextFile): boolean {
  return /class_(names|roots)/i.test(text());
}

export function readEasySet(file: TextFile, root: Folder): Example[] {
  const { names, roots } = parseEasySet(file);
  const classes = names.map((label, i) => {
    // EasyFSL reads a path from wherever Python runs, which is at or above the file's own folder.
    const path = cleanPath(roots[i]);
    const above = ['..', '../..', '../../..'].map((up) => joinPath(up, path));
    const images = firstImages(root, [path, ...above, ...suffixesOf(path)]);
    return { label, listed: roots[i], images };
  });
  return examplesOfClasses(classes, file, `Give paths from ${root.location}.`);
}

function parseEasySet({ location, text }: TextFile): { names: string[]; roots: string[] } {
  const { class_names: names, class_roots: roots } = fieldsOf(parseJson(text(), location));
  const holds = (list: unknown, types: string[]): list is string[] =>
    Array.isArray(list) && list.every((item) => types.includes(typeof item));
  if (holds(names, ['string', 'number']) && holds(roots, ['string']) && names.length === roots.length) {
    return { names: names.map((name) => toNfc(String(name).trim())), roots };
  }
  throw new InputError(
    `${location} is not an EasySet file. It needs "class_names" and "class_roots", two lists of one length.`,
  );
}

export function readSplitList(file: TextFile, root: Folder): Example[] {
  const labels = new Set(classesListed(file));
  const classes = Array.from(labels, (label) => ({
    label,
    listed: label,
    images: imagesOfClass(root, label),
  }));
  return examplesOfClasses(classes, file, `Put each class in data/CLASS/ under ${root.location}.`);
}

/** Tells a split list from a note that happens to be called test.txt. */
export function isSplitList(file: TextFile, root: Folder): boolean {
  if (/[\\/]splits[\\/]/i.test(file.location.slice(root.location.length))) return true;
  return classesListed(file)
    .slice(0, 5)
    .some((name) => imagesOfClass(root, name).length > 0);
}

function classesListed({ text }: TextFile): string[] {
  return linesOf(text()).flatMap((line) => cleanPath(line.trim()) || []);
}

function imagesOfClass(root: Folder, name: string): ImageSource[] {
  const find = (path: string) => firstImages(root, [joinPath('data', path), joinPath('images', path), path]);
  const plain = find(name);
  const [suffix, degrees] = ROTATED_CLASS.exec(name) ?? [];
  if (plain.length > 0 || !suffix) return plain;
  const rotation = Number(degrees) as 0 | 90 | 180 | 270;
  return find(name.slice(0, -suffix.length)).map((image) =>
    rotation ? { ...image, name: `${image.name}#rot${degrees}`, rotation } : image,
  );
}

/** The images of the first of these folders that has any. */
function firstImages(root: Folder, paths: string[]): ImageSource[] {
  for (const path of paths) {
    const place = root.at(path);
    if (place?.folder.hasOwnImages()) return place.folder.images(place.path);
  }
  return [];
}

interface ListedClass {
  readonly label: string;
  /** Its folder, as the file spells it. */
  readonly listed: string;
  readonly images: ImageSource[];
}

function examplesOfClasses(classes: ListedClass[], { location }: TextFile, advice: string): Example[] {
  const missing = classes.filter(({ images }) => images.length === 0);
  if (missing.length > 0) {
    const names = missing.map(({ listed }) => `"${listed}"`);
    throw new InputError(
      `${location} lists classes that have no folder of images: ${listSome(names, 3)}. ${advice}`,
    );
  }
  return classes.flatMap(({ label, images }) => images.map((image) => ({ image, label })));
}
