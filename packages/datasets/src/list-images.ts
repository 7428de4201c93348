import { statSync } from 'node:fs';
import { type ImageRef, InputError } from '@fewfold/core';
import { NPZ, readArrayImages } from './arrays/array-layout.js';
import { openDiskFolder } from './disk-folder.js';
import { imagesIn, type Warn, walk } from './folder.js';
import { imageFromFile, imageFromSource } from './images/image-ref.js';
import { reasonOf } from './images/image-source.js';
import { nothingToRead, refusePickle, warnOfUnread } from './left-out.js';
import { byName } from './names.js';

/** The images that a user names, in that order. A folder gives all images below it, sorted; a file is always taken. */
export async function listImages(paths: readonly string[], warn: Warn = () => {}): Promise<ImageRef[]> {
  return paths.flatMap((path) => (isFolder(path) ? imagesBelow(path, warn) : imagesOfFile(path)));
}

function imagesOfFile(path: string): ImageRef[] {
  refusePickle(path);
  return NPZ.test(path) ? readArrayImages(path).map(imageFromSource) : [imageFromFile(path)];
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch (cause) {
    throw new InputError(`cannot open ${path}: ${reasonOf(cause)}`, { cause });
  }
}

function imagesBelow(path: string, warn: Warn): ImageRef[] {
  const folder = openDiskFolder(path, warn);
  const sources = [...walk({ path: '', folder })].flatMap(imagesIn).sort(byName);
  if (sources.length === 0) throw nothingToRead(folder);
  warnOfUnread(folder, warn);
  // The name keeps the spelling on disk, so that other programs can open what we print.
  return sources.flatMap((source) => (source.kind === 'file' ? imageFromFile(source.path) : []));
}
