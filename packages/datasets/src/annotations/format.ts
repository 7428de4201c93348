// What the reader of one annotation format is given, and what it gives.
import { posix } from 'node:path';
import type { Example } from '../examples.js';
import type { Folder, Place, Warn } from '../folder.js';
import type { ImageSource } from '../images/image-source.js';
import { cleanPath, isStoreroom, type SplitName, splitOfPath, toNfc, withoutEnding } from '../names.js';
import { finderOf, onlyImage } from '../tables/image-finder.js';

export interface AnnotationFile {
  /** From the root of the dataset. */
  readonly path: string;
  readonly location: string;
  readonly source: ImageSource;
  readonly within: Place;
  readonly split?: SplitName;
  text(): string;
}

export interface Reading {
  readonly root: Folder;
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
  read(file: AnnotationFile, reading: Reading): Example[] | Promise<Example[]>;
}

/** The image that an annotation file calls `name`. Of several, it takes the one whose path is most like the file's. */
export function findImage(name: string, file: AnnotationFile, root: Folder): ImageSource | undefined {
  const { matches } = finderOf(root);
  const base = posix.basename(cleanPath(name));
  const found = [name, base, withoutEnding(base)].reduce<ImageSource[]>(
    (earlier, spelling) => (earlier.length > 0 ? earlier : matches(spelling)),
    [],
  );
  if (found.length < 2) return found[0];
  const own = file.within.path.split('/');
  const similarity = ({ name: path }: ImageSource): number => {
    const folder = path.slice(0, Math.max(0, path.lastIndexOf('/')));
    if (folder === file.within.path) return Number.MAX_VALUE;
    const parts = folder.split('/');
    const isOwnSplit = file.split !== undefined && splitOfPath(folder) === file.split;
    const shared = parts.filter((part) => own.includes(part)).length;
    // `images/a.jpg` wins over `masks/a.png`.
    return (
      2 * (shared + Number(isOwnSplit)) +
      Number(parts.every((part) => own.includes(part) || isStoreroom(part)))
    );
  };
  const most = Math.max(...found.map(similarity));
  return onlyImage(
    found.filter((image) => similarity(image) === most),
    file.location,
    name,
  );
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

export function sizeIn({ width, height }: Record<string, unknown>): Example['size'] {
  const size = [numberOf(width), numberOf(height)] as const;
  return size.every((side) => side > 0) ? size : undefined;
}
