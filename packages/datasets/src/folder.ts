// One view of a folder, whether it is on disk or in a zip, so that each layout is read once for both.
import { attempt, decodeText, listSome, once } from '@fewfold/core';
import { formatOf } from './images/format.js';
import { fileSource, type ImageSource, readBytes, readStart } from './images/image-source.js';
import { compareNames, endsLikeImage, isStoreroom, joinPath, withoutEnding } from './names.js';
import { reading } from './read-file.js';

export type Warn = (message: string) => void;

/** Warns of a fault, if any `items` have it, and names the first few. */
export function warnOf(warn: Warn, items: readonly string[], fault: string, advice = ''): void {
  if (items.length === 0) return;
  const some = listSome([...new Set(items)], 3);
  warn(`${fault}: ${some}. ${advice}`.trimEnd());
}

/** Junk is left out, and names are in NFC. */
export interface Contents {
  readonly files: Map<string, ImageSource>;
  readonly folders: Map<string, Folder>;
}

/** A folder, and its path from the root of the dataset. */
export interface Place {
  readonly path: string;
  readonly folder: Folder;
}

export interface TextFile {
  /** What messages call it. */
  readonly location: string;
  text(): string;
}

/** A file that was found in a dataset. `path` is from the root. */
export interface DataFile extends TextFile {
  readonly name: string;
  readonly path: string;
  readonly source: ImageSource;
  readonly within: Place;
}

export function textFile(location: string, source: ImageSource = fileSource(location)): TextFile {
  return { location, text: once(() => reading(location, () => decodeText(readBytes(source)))) };
}

/** Where a method takes a `path`, that is the folder's own from the root. By default it is the root. */
export class Folder {
  constructor(
    /** What messages call it. On disk, its path. */
    readonly location: string,
    private readonly read: () => Contents,
    /** The folder that an absolute or `..` path leads to. Nothing leads out of a zip. */
    private readonly outside?: (path: string) => Place | null,
  ) {}

  get files(): Contents['files'] {
    return this.read().files;
  }

  get folders(): Contents['folders'] {
    return this.read().folders;
  }

  /** The folder that a clean path leads to. */
  at(path: string): Place | undefined {
    if (/^(\/|\.\.(\/|$)|[a-z]:\/)/i.test(path)) return this.outside?.(path) ?? undefined;
    let folder: Folder | undefined = this;
    for (const part of path === '' ? [] : path.split('/')) folder = folder?.folders.get(part);
    return folder && { path, folder };
  }

  /** The folders directly inside, sorted. */
  subfolders(path = ''): Place[] {
    return [...this.folders]
      .sort(([a], [b]) => compareNames(a, b))
      .map(([name, folder]) => ({ path: joinPath(path, name), folder }));
  }

  /** Those of them that have images at any depth. */
  imageFolders(): Place[] {
    return this.subfolders().filter(({ folder }) => folder.hasImages());
  }

  /** The folder itself, and every folder below it. */
  *walk(path = ''): Generator<Place> {
    yield { path, folder: this };
    for (const inner of this.subfolders(path)) yield* inner.folder.walk(inner.path);
  }

  /** The images directly inside, named by their path from the root. */
  images(path = ''): ImageSource[] {
    const images: ImageSource[] = [];
    for (const [name, source] of this.files) {
      if (isImage(name, source) && !this.hasConverted(name))
        images.push(renamed(source, joinPath(path, name)));
    }
    return images;
  }

  imagesBelow(): ImageSource[] {
    return [...this.walk()].flatMap(({ path, folder }) => folder.images(path));
  }

  /** The files directly inside whose names fit the pattern. */
  filesLike(pattern: RegExp, path = ''): DataFile[] {
    const within = { path, folder: this };
    const found: DataFile[] = [];
    for (const [name, source] of this.files) {
      if (!pattern.test(name)) continue;
      const file = textFile(`${this.location}/${name}`, source);
      found.push({ ...file, name, path: joinPath(path, name), source, within });
    }
    return found;
  }

  filesBelow(pattern: RegExp): DataFile[] {
    return [...this.walk()].flatMap(({ path, folder }) => folder.filesLike(pattern, path));
  }

  /** A HEIC beside its own JPEG would put one photo in the support and among the queries. */
  hasConverted(name: string): boolean {
    if (!/\.hei[cf]$/i.test(name)) return false;
    const endings = ['.jpg', '.jpeg', '.png'].flatMap((ending) => [ending, ending.toUpperCase()]);
    const stems = [withoutEnding(name), name];
    return stems.some((stem) => endings.some((ending) => this.files.has(stem + ending)));
  }

  hasOwnImages(): boolean {
    for (const [name, source] of this.files) if (isImage(name, source)) return true;
    return false;
  }

  hasImages(): boolean {
    return this.hasOwnImages() || [...this.folders.values()].some((inner) => inner.hasImages());
  }

  /** Whether at least so many folders of images have names that could be those of classes. */
  hasClassFolders(least = 2): boolean {
    let count = 0;
    for (const { path, folder } of this.walk()) {
      if (path !== '' && !isStoreroom(path) && folder.hasOwnImages()) count++;
      if (count === least) return true;
    }
    return false;
  }
}

/** An entry of a zip with no wrapping folder has the right name already, and copying it is a listing's main cost. */
function renamed(source: ImageSource, name: string): ImageSource {
  return source.name === name ? source : { ...source, name };
}

function isImage(name: string, source: ImageSource): boolean {
  return endsLikeImage(name) ?? attempt(() => formatOf(readStart(source))) !== undefined;
}
