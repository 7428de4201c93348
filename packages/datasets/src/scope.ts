// Where to look, given the path that a user names: labels may lie in a folder beside their images.
import { statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { memo } from '@fewfold/core';
import type { Reading } from './annotations/format.js';
import { NPZ } from './arrays/array-layout.js';
import type { Folder, Warn } from './folder.js';
import { refusePickle } from './left-out.js';
import { cleanPath, splitNamed } from './names.js';
import { openFolder } from './open-folder.js';
import { reading } from './read-file.js';

const LABEL_FOLDER = /^(annotations?|anns?|labels?)$/i;
const LABEL_FILE = /\.([ct]sv|txt|jsonl?|xml|ya?ml|parquet(\.\w+)?)$/i;

type Scope = Pick<Reading, 'root' | 'named'> & { readonly outer: Folder };

/** Any `other` file is a zip or an image. */
export type PathKind = 'folder' | 'arrays' | 'labels' | 'other';

/** `what` is what messages call the path. */
export function kindOf(path: string, what = `the dataset ${path}`): PathKind {
  const stats = reading(what, () => {
    const found = statSync(path);
    if (found.isDirectory() || found.isFile()) return found;
    throw new Error('it is neither a file nor a folder');
  });
  if (stats.isDirectory()) return 'folder';
  refusePickle(path);
  if (NPZ.test(path)) return 'arrays';
  return LABEL_FILE.test(path) ? 'labels' : 'other';
}

/** `outer` is `root` with any folders that only wrap it. Paths that share `opened` list a folder once. */
export function scopeOf(path: string, warn: Warn, opened = new Map<string, Folder>()): Scope {
  const kind = kindOf(path);
  const isFile = kind === 'labels';
  const open = (each: string) => memo(opened, each, () => openFolder(each, warn));
  const folder = isFile ? dirname(path) : path;
  const outer = open(folder);
  if (isFile && /\.ya?ml$/i.test(path)) return { outer, root: outer, named: '' };
  // The images of `annotations/` or `labels/train/` are found from the folder above those.
  const labels = [folder, join(folder, '..')].find((each) => LABEL_FOLDER.test(basename(resolve(each))));
  const hasImages = () => (isFile ? outer.hasOwnImages() : outer.hasImages());
  if (labels && kind !== 'other' && !hasImages()) {
    const above = join(labels, '..');
    return { outer, root: open(above), named: cleanPath(relative(above, path)) };
  }
  if (isFile) return { outer, root: outer, named: cleanPath(basename(path)) };
  return { outer, root: inside(outer), named: '' };
}

function inside(folder: Folder): Folder {
  const [only, second] = folder.subfolders();
  const isWrapper = only && !second && folder.files.size === 0 && !splitNamed(only.path);
  return isWrapper ? inside(only.folder) : folder;
}
