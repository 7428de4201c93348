// Works out which layout a path has, and lists its examples.
import { basename, dirname } from 'node:path';
import { InputError } from '@fewfold/core';
import { examplesOfFiles, readAnnotations } from './annotations/annotations.js';
import { readArrayFile } from './arrays/array-layout.js';
import type { Example } from './examples.js';
import { textFile, type Warn } from './folder.js';
import { readFolder } from './folder-layout.js';
import { indexFiles, isIndexFile, readIndexFile } from './index-files.js';
import { warnOfUnlisted } from './left-out.js';
import { splitWithin, suffixesOf } from './names.js';
import { openFolder } from './open-folder.js';
import { examplesByPattern, matcherOf, withGroups } from './pattern.js';
import { kindOf, scopeOf } from './scope.js';

export async function readLayout(path: string, warn: Warn, pattern?: string): Promise<Example[]> {
  const examples = pattern !== undefined && (await readWithPattern(path, pattern, warn));
  return examples || readUsual(path, warn);
}

/** Whether the pattern fits any image of the dataset. */
export async function fitsPattern(path: string, pattern: string): Promise<boolean> {
  return (await readWithPattern(path, pattern, () => {})) !== undefined;
}

/** Whether a folder or a zip has the files of several splits, such as train.csv and test.csv, empty or not. */
export function listsSeveralSplits(path: string): boolean {
  return isTree(path) && indexFiles(openFolder(path, () => {})).length > 1;
}

function isTree(path: string): boolean {
  return ['folder', 'other'].includes(kindOf(path));
}

/** `undefined` where the pattern fits none of the dataset's images. */
async function readWithPattern(path: string, pattern: string, warn: Warn): Promise<Example[] | undefined> {
  const match = matcherOf(pattern);
  if (/\{label\}/i.test(pattern))
    return isTree(path) ? examplesByPattern(openFolder(path, warn), pattern, warn) : undefined;
  const examples = await readUsual(path, warn);
  return withGroups(examples, (name) => suffixesOf(name).map(match).find(Boolean)?.group);
}

async function readUsual(path: string, warn: Warn): Promise<Example[]> {
  const kind = kindOf(path);
  if (kind === 'arrays') return readArrayFile(path);
  const scope = scopeOf(path, warn);
  const annotated = await readAnnotations({ ...scope, warn, needsClasses: true });
  if (annotated.length > 0) {
    const examples = examplesOfFiles(annotated, warn);
    const hasBoxes = annotated.some(({ annotations }) => annotations[0].corners);
    // An image with no box has nothing in it, which is usual.
    if (!hasBoxes && !scope.named) warnOfUnlisted(scope.root, examples, warn);
    return examples;
  }
  if (kind !== 'labels') {
    const root = scope.named ? openFolder(path, warn) : scope.outer;
    return readFolder(root, warn);
  }
  if (!isIndexFile(path)) {
    throw new InputError(
      `${path} lists no images or boxes in a form that is read: a table, COCO, Pascal VOC, YOLO or Label Studio's JSON.`,
    );
  }
  // The images are beside the file, or beside the `splits` folder that holds it.
  const folder = dirname(path);
  const splits = [folder, dirname(folder)].find((above) => basename(above).toLowerCase() === 'splits');
  const root = openFolder(splits ? dirname(splits) : folder, warn);
  return readIndexFile(textFile(path), root, warn, splitWithin(basename(path)));
}
