import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { type ImageRef, listSome } from '@fewfold/core';
import { type Annotation, cutBoxes } from './annotation.js';
import { readAnnotations } from './annotations/annotations.js';
import { readArrayImages } from './arrays/array-layout.js';
import { type Folder, textFile, type Warn } from './folder.js';
import { fileAndBox } from './images/box.js';
import { imageFromFile, imageFromSource } from './images/image-ref.js';
import { fileSource, type ImageSource } from './images/image-source.js';
import { nothingToRead, warnOfUnread } from './left-out.js';
import { byName } from './names.js';
import { kindOf, type PathKind, scopeOf } from './scope.js';
import { annotationsIn, openTable, unlessFaulty } from './tables/table-layout.js';

/**
 * The images that a user names, in that order. A folder or a zip gives its boxes, or else all its images, sorted.
 * A table or a file of annotations gives what it lists, and any other file is taken for an image.
 */
export async function listImages(paths: readonly string[], warn: Warn = () => {}): Promise<ImageRef[]> {
  const lists: ImageRef[][] = [];
  const opened = new Map<string, Folder>();
  const named = new Set(paths.map((path) => resolve(path)));
  for (const path of paths) {
    const kind = kindOf(existsSync(path) ? path : fileAndBox(path).file, path);
    const isImage = kind === 'other' && !/\.zip$/i.test(path);
    let sources = isImage ? undefined : await sourcesAt(path, kind, warn, opened);
    // "photos/*" names both the photos and their labels.csv.
    if (kind === 'labels') sources = sources?.filter(({ name }) => !named.has(resolve(name)));
    lists.push(sources?.map(imageFromSource) ?? [imageFromFile(path)]);
  }
  return lists.flat();
}

/** `undefined` for a file that turns out to list no images. */
async function sourcesAt(
  path: string,
  kind: PathKind,
  warn: Warn,
  opened: Map<string, Folder>,
): Promise<ImageSource[] | undefined> {
  if (kind === 'arrays') return readArrayImages(path);
  const scope = scopeOf(path, warn, opened);
  const annotated = await readAnnotations({ ...scope, warn, needsClasses: false });
  const listed = annotated.flatMap(({ annotations }) => annotations);
  if (kind === 'labels') {
    const table = listed.length === 0 && unlessFaulty(() => openTable(textFile(path), scope.root));
    const rows = table ? annotationsIn(table, warn) : listed;
    return rows.length > 0 ? sourcesOf(rows, warn) : undefined;
  }
  if (listed.some(({ corners }) => corners)) {
    const files = annotated.map(({ location }) => location);
    warn(
      `the boxes of ${listSome(files, 1)} are used, and not the whole images. For those, name the image files.`,
    );
    return sourcesOf(listed, warn);
  }
  const sources = scope.named ? [] : scope.outer.imagesBelow().sort(byName);
  if (sources.length === 0 && listed.length > 0) return sourcesOf(listed, warn);
  if (sources.length === 0) throw nothingToRead(scope.outer);
  warnOfUnread(scope.outer, warn);
  return sources.map(asOnDisk);
}

function sourcesOf(annotations: readonly Annotation[], warn: Warn): ImageSource[] {
  const named = annotations.map((each) => ({ ...each, image: each.image && asOnDisk(each.image) }));
  return cutBoxes(named, warn).map(({ image }) => image);
}

/** The name keeps the spelling on disk, so that other programs can open what we print. */
function asOnDisk(source: ImageSource): ImageSource {
  return source.kind === 'file' ? fileSource(resolve(source.path), source.path) : source;
}
