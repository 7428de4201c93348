// Works out which layout a folder or zip has, and lists its classes.
import { basename, dirname, extname } from 'node:path';
import { layoutOfAnnotations, readAnnotations } from './annotations/annotations.js';
import { NPZ, readArrayFile } from './arrays/array-layout.js';
import { openDiskFolder } from './disk-folder.js';
import { type Layout, readTextFile, type Warn } from './folder.js';
import { readFolder } from './folder-layout.js';
import { INDEX_KINDS } from './index-files.js';
import { refusePickle } from './left-out.js';
import { splitWithin, suffixesOf } from './names.js';
import { noAnnotations } from './no-classes.js';
import { addGroups, layoutByPattern, type Pattern } from './pattern.js';
import { isLabelFile, openTree, scopeOf, statDataset } from './scope.js';
import { warnOfUnlisted } from './tables/label-tables.js';

export async function readLayout(path: string, warn: Warn, pattern?: Pattern): Promise<Layout> {
  const layout = pattern && (await readWithPattern(path, pattern, warn));
  return layout ?? readUsual(path, warn);
}

/** `undefined` where the pattern fits none of the dataset's images. */
export async function readWithPattern(
  path: string,
  pattern: Pattern,
  warn: Warn,
): Promise<Layout | undefined> {
  if (pattern.hasLabel) {
    const isTree = statDataset(path).isDirectory() || !(NPZ.test(path) || isLabelFile(path));
    return isTree ? layoutByPattern(openTree(path, warn), pattern, warn) : undefined;
  }
  const layout = await readUsual(path, warn);
  const groupOf = (name: string) =>
    suffixesOf(name)
      .map((end) => pattern.match(end)?.group)
      .find(Boolean);
  return addGroups(layout, groupOf) ? layout : undefined;
}

async function readUsual(path: string, warn: Warn): Promise<Layout> {
  const isFolder = statDataset(path).isDirectory();
  if (!isFolder) refusePickle(path);
  if (!isFolder && NPZ.test(path)) return readArrayFile(path);
  const scope = scopeOf(path, warn);
  const annotated = await readAnnotations(scope, warn, true);
  if (annotated.length > 0) {
    const layout = layoutOfAnnotations(annotated, warn);
    const hasBoxes = annotated.some(({ examples }) => examples[0].corners);
    // An image with no box has nothing in it, which is usual.
    if (!hasBoxes && !scope.named) warnOfUnlisted(scope.root, Object.values(layout), warn);
    return layout;
  }
  if (isFolder || !isLabelFile(path))
    return readFolder(scope.named ? openTree(path, warn) : scope.outer, warn);
  const kind = INDEX_KINDS.find(({ ending }) => ending === extname(path).toLowerCase());
  if (!kind) throw noAnnotations(path);
  // The images are beside the file, or beside the `splits` folder that holds it.
  const folder = dirname(path);
  const splits = [folder, dirname(folder)].find((above) => basename(above).toLowerCase() === 'splits');
  const root = openDiskFolder(splits ? dirname(splits) : folder, warn);
  const file = readTextFile(path, { kind: 'file', name: path, path });
  return { unsplit: kind.read(file, root, warn, splitWithin(basename(path))) };
}
