// Class folders, split folders, and the tables and lists that lie among them.
import { basename } from 'node:path';
import { listSome } from '@fewfold/core';
import { readArrayFolder } from './arrays/array-layout.js';
import {
  type Classes,
  type Folder,
  hasClasses,
  hasClassFolders,
  hasImages,
  hasOwnImages,
  imagesIn,
  type Layout,
  type Place,
  placesIn,
  type Warn,
  walk,
} from './folder.js';
import { movedInto } from './images/box.js';
import { indexFiles, soleTable } from './index-files.js';
import { nothingToRead, warnOfUnread } from './left-out.js';
import { isStoreroom, joinPath, splitNamed } from './names.js';
import { hintOf, noClasses, warnOfSubfolders } from './no-classes.js';
import { addGroups } from './pattern.js';
import { readSplits } from './read-splits.js';
import { groupsInTables, hasLabelTable, readLabelTables, rivalTable } from './tables/label-tables.js';
import { readTable } from './tables/table-layout.js';

export function readFolder(root: Folder, warn: Warn): Layout {
  const top = { path: '', folder: root };
  const splits = splitFolders(root);
  const indexes = splits.length > 0 ? [] : indexFiles(root);
  const sole = soleTable(indexes, root, warn);
  if (sole) return { unsplit: readTable(sole, root, warn) };
  if (indexes.length > 0) return readSplits(indexes, (file) => file.kind.read(file, root, warn, file.split));
  const listed = splits.length === 0 && isListed(root) && readLabelTables(root, warn);
  if (listed) return listed;

  const filled = placesIn(top).filter(({ folder }) => hasImages(folder));
  if (filled.length === 0) {
    const arrays = readArrayFolder(root);
    if (arrays) return arrays;
    if (!hasOwnImages(root)) throw nothingToRead(root);
    throw noClasses(root);
  }
  warnOfLooseImages(root, warn);
  if (filled.length === 1 && isWrapper(filled[0], root)) return readFolder(filled[0].folder, warn);
  warnOfUnread(root, warn);
  const layout =
    splits.length > 0 ? readSplitFolders(root, splits, warn) : { unsplit: readClassFolders(top, warn) };
  const groups = groupsInTables(root, warn);
  if (!addGroups(layout, (name) => groups.get(name))) warnOfSubfolders(layout, root, warn);
  return layout;
}

function readClassFolders(top: Place, warn: Warn): Classes {
  const classes = rivalTable(top.folder, warn) ?? classFolders(top);
  // Neither `images` nor Kaggle's `train` and `test` are classes, if something else says what the classes are.
  const isStore = [...classes.keys()].every((name) => name.split('/').every(isStoreroom));
  if (isStore && hintOf(top.folder)) throw noClasses(top.folder);
  return classes;
}

function readSplitFolders(root: Folder, splits: ReturnType<typeof splitFolders>, warn: Warn): Layout {
  const others = placesIn({ path: '', folder: root })
    .filter(({ folder }) => hasImages(folder))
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
  for (const [name, images] of listed) listed.set(name, movedInto(place.path, images));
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
