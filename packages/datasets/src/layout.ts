// Works out which layout a folder or zip has, and lists its classes.
import { type Stats, statSync } from 'node:fs';
import { basename, dirname, extname } from 'node:path';
import { InputError, listSome } from '@fewfold/core';
import { NPZ, readArrayFile, readArrayFolder } from './arrays/array-layout.js';
import { openDiskFolder } from './disk-folder.js';
import {
  type Classes,
  type Folder,
  hasClasses,
  hasImages,
  hasOwnImages,
  imagesIn,
  type Layout,
  openZip,
  type Place,
  placesIn,
  type Warn,
  walk,
} from './folder.js';
import { reasonOf } from './images/image-source.js';
import { INDEX_KINDS, indexFiles, readIndexFile, soleTable } from './index-files.js';
import { nothingToRead, refusePickle, warnOfUnread } from './left-out.js';
import { isStoreroom, joinPath, splitNamed, splitWithin } from './names.js';
import { readSplits } from './read-splits.js';
import { hasLabelTable, readLabelTables, rivalTable } from './tables/label-tables.js';
import { readTable } from './tables/table-layout.js';

export async function readLayout(path: string, warn: Warn): Promise<Layout> {
  if (statDataset(path).isDirectory()) return readFolder(openDiskFolder(path, warn), warn);
  refusePickle(path);
  const file = { kind: 'file', name: path, path } as const;
  if (NPZ.test(path)) return readArrayFile(path);
  const kind = INDEX_KINDS.find(({ ending }) => ending === extname(path).toLowerCase());
  if (!kind) return readFolder(openZip(path, warn), warn);
  // The images are beside the file, or beside the `splits` folder that holds it.
  const folder = dirname(path);
  const splits = [folder, dirname(folder)].find((above) => basename(above).toLowerCase() === 'splits');
  const root = openDiskFolder(splits ? dirname(splits) : folder, warn);
  return { unsplit: kind.read(readIndexFile(path, file), root, splitWithin(basename(path))) };
}

function statDataset(path: string): Stats {
  try {
    const stats = statSync(path);
    if (stats.isDirectory() || stats.isFile()) return stats;
    throw new Error('it is neither a file nor a folder');
  } catch (cause) {
    throw new InputError(`cannot open the dataset ${path}: ${reasonOf(cause)}`, { cause });
  }
}

function readFolder(root: Folder, warn: Warn): Layout {
  const top = { path: '', folder: root };
  const splits = splitFolders(root);
  const indexes = splits.length > 0 ? [] : indexFiles(root);
  const sole = soleTable(indexes, root, warn);
  if (sole) return { unsplit: readTable(sole, root) };
  if (indexes.length > 0) return readSplits(indexes, (file) => file.kind.read(file, root, file.split));
  const listed = splits.length === 0 && isListed(root) && readLabelTables(root, warn);
  if (listed) return listed;

  const filled = placesIn(top).filter(({ folder }) => hasImages(folder));
  if (filled.length === 0) {
    const arrays = readArrayFolder(root);
    if (arrays) return arrays;
    if (!hasOwnImages(root)) throw nothingToRead(root);
    const table = [...root.files.keys()].find((name) => /\.(csv|tsv|jsonl)$/i.test(name));
    throw new InputError(
      `${root.location} holds images but no classes. Put the images of each class in a folder of their own, ` +
        `or add a labels.csv with the columns "filename,label".${table ? ` No row of ${table} pairs one of them with a class.` : ''}`,
    );
  }
  warnOfLooseImages(root, warn);
  if (filled.length === 1 && isWrapper(filled[0], root)) return readFolder(filled[0].folder, warn);
  warnOfUnread(root, warn);
  if (splits.length === 0) return { unsplit: rivalTable(root, warn) ?? classFolders(top) };

  const others = filled
    .map(({ path }) => path)
    .filter((path) => !splits.some(({ place }) => place.path === path));
  if (others.length > 0) {
    warn(`left out folders of ${root.location} that are no split of classes: ${listSome(others, 5)}.`);
  }
  return readSplits(splits, ({ place }) => readSplitFolder(place, warn));
}

function readSplitFolder(place: Place, warn: Warn): Classes {
  const listed = isListed(place.folder)
    ? readLabelTables(place.folder, warn)?.unsplit
    : rivalTable(place.folder, warn);
  if (!listed) {
    warnOfLooseImages(place.folder, warn);
    return classFolders(place);
  }
  for (const [name, images] of listed)
    listed.set(
      name,
      images.map((image) => ({ ...image, name: joinPath(place.path, image.name) })),
    );
  return listed;
}

/** Whether the only folder of a dataset is the dataset, and not its one class or its one split. */
function isWrapper({ path, folder }: Place, root: Folder): boolean {
  if (indexFiles(folder).length > 0 || isListed(folder)) return true;
  if (splitNamed(path)) return splitFolders(folder).length > 1;
  // `val/Latin/a` is the class `Latin/a`, whether `val` is opened by itself or with the other splits.
  return splitNamed(basename(root.location)) ? splitFolders(folder).length > 0 : hasClasses(folder);
}

/** A folder called `train` that holds only images is a class, as in CIFAR-100, unless a table gives them classes. */
function splitFolders(root: Folder) {
  const found = placesIn({ path: '', folder: root }).flatMap((place) => {
    const split = splitNamed(place.path);
    if (!split) return [];
    const isTable = isListed(place.folder) && !hasClassFolders(root);
    // Kaggle's train/train/ and Roboflow's train/images/ hold no class folder.
    const isFolders = hasClasses(place.folder) && (hasClassFolders(place.folder, 1) || !isListed(root));
    return isTable || isFolders ? { split, location: place.folder.location, place, isTable } : [];
  });
  const [only] = found;
  return found.length === 1 && !only.isTable && hasOwnImages(only.place.folder) ? [] : found;
}

/** Whether a table, and not the folders, gives the classes of the images in here. */
function isListed(folder: Folder): boolean {
  return hasImages(folder) && !hasClassFolders(folder) && hasLabelTable(folder);
}

/** Whether at least so many folders of images have names that could be those of classes. */
function hasClassFolders(root: Folder, least = 2): boolean {
  let count = 0;
  for (const { path, folder } of walk({ path: '', folder: root })) {
    if (path !== '' && !path.split('/').every(isStoreroom) && hasOwnImages(folder) && ++count === least)
      return true;
  }
  return false;
}

/** Every folder below `top` that holds images is a class, named by its path from there. */
function classFolders(top: Place): Classes {
  const classes: Classes = new Map();
  const [, ...below] = walk({ path: '', folder: top.folder });
  for (const { path, folder } of below) {
    const images = imagesIn({ path: joinPath(top.path, path), folder });
    if (images.length > 0) classes.set(path, images);
  }
  return classes;
}

function warnOfLooseImages(folder: Folder, warn: Warn): void {
  const names = imagesIn({ path: '', folder }).map(({ name }) => name);
  if (names.length > 0)
    warn(`left out images of ${folder.location} that are in no class folder: ${listSome(names, 3)}.`);
}
