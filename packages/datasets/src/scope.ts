// Where to look, given the path that a user names: labels may lie in a folder beside their images.
import { type Stats, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { InputError, memo } from '@fewfold/core';
import { isAnnotationFile, type Scope } from './annotations/annotations.js';
import { openDiskFolder } from './disk-folder.js';
import { type Folder, hasImages, hasOwnImages, openZip, type Warn } from './folder.js';
import { reasonOf } from './images/image-source.js';
import { cleanPath, splitNamed } from './names.js';

const LABEL_FOLDER = /^(annotations?|anns?|labels?)$/i;
const YAML = /\.ya?ml$/i;

/** `what` ends in a space. */
export function statDataset(path: string, what = 'the dataset '): Stats {
  try {
    const stats = statSync(path);
    if (stats.isDirectory() || stats.isFile()) return stats;
    throw new Error('it is neither a file nor a folder');
  } catch (cause) {
    throw new InputError(`cannot open ${what}${path}: ${reasonOf(cause)}`, { cause });
  }
}

export function isLabelFile(path: string): boolean {
  return isAnnotationFile(path) || YAML.test(path) || /\.jsonl$/i.test(path);
}

/** A folder, or a zip. */
export function openTree(path: string, warn: Warn): Folder {
  return statDataset(path).isDirectory() ? openDiskFolder(path, warn) : openZip(path, warn);
}

/** `outer` is `root` with any folders that only wrap it. Paths that share `opened` list a folder once. */
export function scopeOf(
  path: string,
  warn: Warn,
  opened = new Map<string, Folder>(),
): Scope & { readonly outer: Folder } {
  const isFile = statDataset(path).isFile() && isLabelFile(path);
  const open = (each: string) => memo(opened, each, () => openTree(each, warn));
  const folder = isFile ? dirname(path) : path;
  const outer = open(folder);
  if (isFile && YAML.test(path)) return { outer, root: outer, named: '' };
  // The images of `annotations/` or `labels/train/` are found from the folder above those.
  const labels = [folder, join(folder, '..')].find((each) => LABEL_FOLDER.test(basename(resolve(each))));
  if (labels && !(isFile ? hasOwnImages(outer) : hasImages(outer)) && statDataset(folder).isDirectory()) {
    const above = join(labels, '..');
    return { outer, root: open(above), named: cleanPath(relative(above, path)) };
  }
  return isFile
    ? { outer, root: outer, named: cleanPath(basename(path)) }
    : { outer, root: inside(outer), named: '' };
}

function inside(folder: Folder): Folder {
  const [[name, only] = [], second] = folder.folders;
  return only && !second && folder.files.size === 0 && !splitNamed(name as string) ? inside(only) : folder;
}
