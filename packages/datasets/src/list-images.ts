import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { type ImageRef, listSome } from '@fewfold/core';
import { readAnnotations } from './annotations/annotations.js';
import { NPZ, readArrayImages } from './arrays/array-layout.js';
import { type Example, sourcesOfExamples } from './examples.js';
import { type Folder, imagesBelow, readTextFile, type Warn } from './folder.js';
import { fileAndBox } from './images/box.js';
import { imageFromFile, imageFromSource, sourceOf } from './images/image-ref.js';
import type { ImageSource } from './images/image-source.js';
import { nothingToRead, refusePickle, warnOfUnread } from './left-out.js';
import { byName } from './names.js';
import { isLabelFile, scopeOf, statDataset } from './scope.js';
import { openTable, unlessFaulty } from './tables/table-layout.js';

/**
 * The images that a user names, in that order. A folder or a zip gives its boxes, or else all its images, sorted.
 * A table or a file of annotations gives what it lists, and any other file is taken for an image.
 */
export async function listImages(paths: readonly string[], warn: Warn = () => {}): Promise<ImageRef[]> {
  const lists: ImageRef[][] = [];
  const opened = new Map<string, Folder>();
  for (const path of paths) lists.push(await imagesAt(path, warn, opened));
  // "photos/*" names both the photos and their labels.csv.
  const named = new Set(paths.map((path) => resolve(path)));
  return lists.flatMap((images, i) =>
    images.filter((image) => {
      const { name } = sourceOf(image);
      return !isLabelFile(paths[i]) || name === paths[i] || !named.has(resolve(name));
    }),
  );
}

async function imagesAt(path: string, warn: Warn, opened: Map<string, Folder>): Promise<ImageRef[]> {
  const isFolder = statDataset(existsSync(path) ? path : fileAndBox(path).file, '').isDirectory();
  if (!isFolder) refusePickle(path);
  if (!isFolder && NPZ.test(path)) return readArrayImages(path).map(imageFromSource);
  const isList = !isFolder && isLabelFile(path);
  if (!isFolder && !isList && !/\.zip$/i.test(path)) return [imageFromFile(path)];

  const scope = scopeOf(path, warn, opened);
  const annotated = await readAnnotations(scope, warn, false);
  const listed = annotated.flatMap(({ examples }) => examples);
  if (isList) {
    const rows = listed.length > 0 ? listed : rowsOfTable(path, scope.root, warn);
    return rows.length > 0 ? imagesOfExamples(rows, warn) : [imageFromFile(path)];
  }
  if (listed.some(({ corners }) => corners)) {
    const files = annotated.map(({ file }) => file.location);
    warn(
      `the boxes of ${listSome(files, 1)} are used, and not the whole images. For those, name the image files.`,
    );
    return imagesOfExamples(listed, warn);
  }
  const sources = scope.named ? [] : imagesBelow(scope.outer).sort(byName);
  if (sources.length === 0 && listed.length > 0) return imagesOfExamples(listed, warn);
  if (sources.length === 0) throw nothingToRead(scope.outer);
  warnOfUnread(scope.outer, warn);
  return sources.map(asOnDisk).map(imageFromSource);
}

function rowsOfTable(path: string, root: Folder, warn: Warn): Example[] {
  const table = unlessFaulty(() => openTable(readTextFile(path, { kind: 'file', name: path, path }), root));
  return table?.images(warn) ?? [];
}

function imagesOfExamples(examples: readonly Example[], warn: Warn): ImageRef[] {
  const named = examples.map((example) => ({ ...example, image: example.image && asOnDisk(example.image) }));
  return sourcesOfExamples(named, warn).flatMap((source) => (source ? imageFromSource(source) : []));
}

/** The name keeps the spelling on disk, so that other programs can open what we print. */
function asOnDisk(source: ImageSource): ImageSource {
  return source.kind === 'file' ? { kind: 'file', name: source.path, path: resolve(source.path) } : source;
}
