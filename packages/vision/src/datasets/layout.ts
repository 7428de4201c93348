// Works out which layout a folder or zip has, and lists its classes.
import { type Stats, statSync } from 'node:fs';
import { basename, dirname, extname } from 'node:path';
import { InputError, listSome } from '@fewfold/core';
import { reasonOf } from '../image-source.js';
import { openDiskFolder } from './disk-folder.js';
import {
  type Classes,
  type Folder,
  hasClasses,
  hasImages,
  hasOwnImages,
  imagesIn,
  openZip,
  type Place,
  placesIn,
  type Warn,
  walk,
} from './folder.js';
import { INDEX_KINDS, indexFiles, readIndexFile } from './index-files.js';
import { joinPath, type SplitName, splitNamed } from './names.js';

export type Layout = Partial<Record<SplitName | 'unsplit', Classes>>;

export async function readLayout(path: string, warn: Warn): Promise<Layout> {
  if (statDataset(path).isDirectory()) return readFolder(openDiskFolder(path, warn), warn);
  const kind = INDEX_KINDS.find(({ ending }) => ending === extname(path).toLowerCase());
  if (!kind) return readFolder(openZip(path), warn);
  // The images are beside the file, or beside the `splits` folder that holds it.
  const folder = dirname(path);
  const splits = [folder, dirname(folder)].find((above) => basename(above).toLowerCase() === 'splits');
  const root = openDiskFolder(splits ? dirname(splits) : folder, warn);
  return { unsplit: await kind.read(readIndexFile(path, { kind: 'file', name: path, path }), root) };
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

async function readFolder(root: Folder, warn: Warn): Promise<Layout> {
  const top = { path: '', folder: root };
  const splits = splitFolders(root);
  const indexes = splits.length > 0 ? [] : indexFiles(root);
  if (indexes.length > 0) return readSplits(indexes, (file) => file.kind.read(file, root));

  const filled = placesIn(top).filter(({ folder }) => hasImages(folder));
  if (filled.length === 0) {
    throw new InputError(
      hasOwnImages(root)
        ? `${root.location} holds images but no classes. Put the images of each class in a folder of their own.`
        : `${root.location} holds no images. A dataset has a folder of images for each class.`,
    );
  }
  warnOfLooseImages(root, warn);
  if (filled.length === 1 && isWrapper(filled[0], root)) return readFolder(filled[0].folder, warn);
  if (splits.length === 0) return { unsplit: classFolders(top) };

  const others = filled
    .map(({ path }) => path)
    .filter((path) => !splits.some(({ place }) => place.path === path));
  if (others.length > 0) {
    warn(`left out folders of ${root.location} that are no split of classes: ${listSome(others, 5)}.`);
  }
  return readSplits(splits, ({ place }) => {
    warnOfLooseImages(place.folder, warn);
    return classFolders(place);
  });
}

/** Whether the only folder of a dataset is the dataset, and not its one class or its one split. */
function isWrapper({ path, folder }: Place, root: Folder): boolean {
  if (indexFiles(folder).length > 0) return true;
  if (splitNamed(path)) return splitFolders(folder).length > 1;
  // `val/Latin/a` is the class `Latin/a`, whether `val` is opened by itself or with the other splits.
  return splitNamed(basename(root.location)) ? splitFolders(folder).length > 0 : hasClasses(folder);
}

async function readSplits<Found extends { split: SplitName; location: string }>(
  found: Found[],
  read: (one: Found) => Classes | Promise<Classes>,
): Promise<Layout> {
  const layout: Layout = {};
  for (const one of found) {
    const rival = found.find((other) => other !== one && other.split === one.split);
    if (rival) {
      throw new InputError(
        `both ${one.location} and ${rival.location} could be the ${one.split} split. ` +
          'Remove one, or give "data" as { "train": …, "val": …, "test": … }.',
      );
    }
    layout[one.split] = await read(one);
  }
  return layout;
}

/** A folder called `train` that holds only images is a class: CIFAR-100 has one. */
function splitFolders(root: Folder) {
  const found = placesIn({ path: '', folder: root }).flatMap((place) => {
    const split = splitNamed(place.path);
    return split && hasClasses(place.folder) ? { split, location: place.folder.location, place } : [];
  });
  return found.length === 1 && hasOwnImages(found[0].place.folder) ? [] : found;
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
