// What the reader of one annotation format is given, and what it gives.
import { posix } from 'node:path';
import type { Annotation } from '../annotation.js';
import type { DataFile, Folder, Warn } from '../folder.js';
import type { ImageSource } from '../images/image-source.js';
import {
  cleanPath,
  type Fields,
  isStoreroom,
  type SplitName,
  splitOfPath,
  toNfc,
  withoutEnding,
} from '../names.js';
import { finderOf, onlyImage } from '../tables/image-finder.js';

export interface AnnotationFile extends DataFile {
  readonly split?: SplitName;
}

export interface Reading {
  /** The folder in which the images are. */
  readonly root: Folder;
  /** The file or folder below the root that the user named, if not all of it. */
  readonly named: string;
  readonly warn: Warn;
  /** `predict` needs none. */
  readonly needsClasses: boolean;
}

export interface Format {
  readonly ending: RegExp;
  /** It has a file for each image, and not one for many. */
  readonly perImage?: boolean;
  /** Other programs' files have the same endings. Where there is a file for each image, a few stand for their folder. */
  recognises(file: AnnotationFile, reading: Reading): boolean;
  read(file: AnnotationFile, reading: Reading): Annotation[] | Promise<Annotation[]>;
}

/** The image that an annotation file calls `name`. Of several, it takes the one whose path is most like the file's. */
export function findImage(name: string, file: AnnotationFile, root: Folder): ImageSource | undefined {
  const { matches } = finderOf(root);
  const base = posix.basename(cleanPath(name));
  let found = matches(name);
  if (found.length === 0) found = matches(base);
  if (found.length === 0) found = matches(withoutEnding(base));
  if (found.length < 2) return found[0];
  const scores = found.map((image) => similarity(image.name, file));
  const most = Math.max(...scores);
  const best = found.filter((_, i) => scores[i] === most);
  return onlyImage(best, file.location, name);
}

function similarity(path: string, { within, split }: AnnotationFile): number {
  const folder = path.slice(0, Math.max(0, path.lastIndexOf('/')));
  if (folder === within.path) return Number.MAX_VALUE;
  const own = within.path.split('/');
  const parts = folder.split('/');
  const isOwnSplit = split !== undefined && splitOfPath(folder) === split;
  const shared = parts.filter((part) => own.includes(part)).length;
  // `images/a.jpg` wins over `masks/a.png`.
  const isPlain = parts.every((part) => own.includes(part) || isStoreroom(part));
  return 2 * (shared + Number(isOwnSplit)) + Number(isPlain);
}

/** The name of a file for one image, without its own ending. */
export function stemOf({ path }: AnnotationFile): string {
  return posix.parse(path).name;
}

/** A text or a number of a parsed document as text. Anything else is empty. */
export function textOf(value: unknown): string {
  return typeof value === 'string' || typeof value === 'number' ? toNfc(String(value).trim()) : '';
}

/** Unlike `Number`, it does not take null or a blank for 0. */
export function numberOf(value: unknown): number {
  return Number(textOf(value) || Number.NaN);
}

export function sizeIn({ width, height }: Fields): Annotation['size'] {
  const size = [numberOf(width), numberOf(height)] as const;
  return size.every((side) => side > 0) ? size : undefined;
}
