// One view of a folder, whether it is on disk or in a zip, so that each layout is read once for both.
import { attempt, decodeText, memo } from '@fewfold/core';
import { formatOf } from './images/format.js';
import { type ImageSource, readBytes, reading, readStart } from './images/image-source.js';
import {
  compareNames,
  endsLikeImage,
  isJunk,
  isStoreroom,
  joinPath,
  type SplitName,
  toNfc,
  withoutEnding,
} from './names.js';
import { listZip } from './zip/zip-directory.js';

export type Warn = (message: string) => void;

/** Junk is left out, and names are in NFC. */
export interface Folder {
  /** What messages call it. On disk, its path. */
  readonly location: string;
  readonly files: ReadonlyMap<string, ImageSource>;
  readonly folders: ReadonlyMap<string, Folder>;
  /** The folder that an absolute or `..` path leads to. Nothing leads out of a zip. */
  outside?(path: string): Place | undefined;
}

/** A folder, and its path from the root of the dataset. */
export interface Place {
  readonly path: string;
  readonly folder: Folder;
}

export interface TextFile {
  readonly location: string;
  readonly text: string;
}

export function readTextFile(location: string, source: ImageSource): TextFile {
  return { location, text: reading(location, () => decodeText(readBytes(source))) };
}

/** What a layout lists for one split: images by the name of their class, in any order. */
export type Classes = Map<string, ImageSource[]>;

export type Layout = Partial<Record<SplitName | 'unsplit', Classes>>;

interface ZipFolder extends Folder {
  readonly files: Map<string, ImageSource>;
  readonly folders: Map<string, ZipFolder>;
}

export function openZip(path: string, warn: Warn): Folder {
  const create = (location: string): ZipFolder => ({ location, files: new Map(), folders: new Map() });
  const root = create(path);
  const known = new Map<string, ZipFolder | null>();
  const descend = (folderPath: string) => {
    const parts = folderPath.split('/').filter((part) => part !== '' && part !== '.');
    if (parts.some(isJunk)) return null;
    return parts.reduce(
      (parent, part) => memo(parent.folders, part, () => create(`${parent.location}/${part}`)),
      root,
    );
  };
  // A folder's entries mostly follow one another.
  let last = { folderPath: '', folder: root as ZipFolder | null };
  for (const entry of listZip(path, warn)) {
    const name = toNfc(entry.name).replaceAll('\\', '/'); // Windows PowerShell writes backslashes
    const cut = name.lastIndexOf('/') + 1;
    const fileName = name.slice(cut);
    if (fileName === '' || isJunk(fileName)) continue;
    const folderPath = name.slice(0, cut);
    if (folderPath !== last.folderPath)
      last = { folderPath, folder: memo(known, folderPath, () => descend(folderPath)) };
    last.folder?.files.set(fileName, entry);
  }
  return root;
}

/** `path` is clean. */
export function placeAt(root: Folder, path: string): Place | undefined {
  if (/^(\/|\.\.(\/|$)|[a-z]:\/)/i.test(path)) return root.outside?.(path);
  let folder: Folder | undefined = root;
  for (const part of path === '' ? [] : path.split('/')) folder = folder?.folders.get(part);
  return folder && { path, folder };
}

/** The folders directly inside, sorted. */
export function placesIn({ path, folder }: Place): Place[] {
  return [...folder.folders]
    .sort(([a], [b]) => compareNames(a, b))
    .map(([name, inner]) => ({ path: joinPath(path, name), folder: inner }));
}

/** The place itself, and every folder below it. */
export function* walk(place: Place): Generator<Place> {
  yield place;
  for (const inner of placesIn(place)) yield* walk(inner);
}

/** The images directly inside, named by their path from the root. */
export function imagesIn({ path, folder }: Place): ImageSource[] {
  const images: ImageSource[] = [];
  folder.files.forEach((source, name) => {
    if (isImage(name, source) && !hasConvertedTwin(name, folder))
      images.push(renamed(source, joinPath(path, name)));
  });
  return images;
}

/** Every image at any depth, named by its path from `root`. */
export function imagesBelow(root: Folder): ImageSource[] {
  return [...walk({ path: '', folder: root })].flatMap(imagesIn);
}

/** The names of the files at any depth that fit the pattern. */
export function filesLike(root: Folder, pattern: RegExp): string[] {
  return [...walk({ path: '', folder: root })].flatMap(({ folder }) =>
    [...folder.files.keys()].filter((name) => pattern.test(name)),
  );
}

/** A HEIC beside its own JPEG would put one photo in the support and among the queries. */
export function hasConvertedTwin(name: string, { files }: Folder): boolean {
  if (!/\.hei[cf]$/i.test(name)) return false;
  const endings = ['.jpg', '.jpeg', '.png'].flatMap((ending) => [ending, ending.toUpperCase()]);
  return endings.some((ending) => files.has(withoutEnding(name) + ending) || files.has(name + ending));
}

/** An entry of a zip with no wrapping folder has the right name already, and copying it is a listing's main cost. */
function renamed(source: ImageSource, name: string): ImageSource {
  return source.name === name ? source : { ...source, name };
}

export function hasOwnImages(folder: Folder): boolean {
  for (const [name, source] of folder.files) if (isImage(name, source)) return true;
  return false;
}

/** Whether a folder below this one holds images. */
export function hasClasses(folder: Folder): boolean {
  return [...folder.folders.values()].some(hasImages);
}

export function hasImages(folder: Folder): boolean {
  return hasOwnImages(folder) || hasClasses(folder);
}

/** Whether at least so many folders of images have names that could be those of classes. */
export function hasClassFolders(root: Folder, least = 2): boolean {
  let count = 0;
  for (const { path, folder } of walk({ path: '', folder: root })) {
    if (path !== '' && !path.split('/').every(isStoreroom) && hasOwnImages(folder) && ++count === least)
      return true;
  }
  return false;
}

/** The folder, and then each folder that it merely wraps. */
export function withoutWrapper(root: Folder): Folder[] {
  const filled = [...root.folders.values()].filter(hasImages);
  return filled.length === 1 && !hasOwnImages(root) ? [root, ...withoutWrapper(filled[0])] : [root];
}

function isImage(name: string, source: ImageSource): boolean {
  return endsLikeImage(name) ?? attempt(() => formatOf(readStart(source))) !== undefined;
}
