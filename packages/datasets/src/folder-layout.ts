// Class folders, split folders, and the tables and lists that lie among them.
import { basename } from 'node:path';
import { readArrayFolder } from './arrays/array-layout.js';
import { type Example, movedInto, readSplits } from './examples.js';
import { type Folder, type Place, type Warn, warnOf } from './folder.js';
import { indexFiles, readIndexFiles } from './index-files.js';
import { nothingToRead, warnOfUnread } from './left-out.js';
import { isStoreroom, joinPath, splitNamed } from './names.js';
import { hintOf, noClasses, warnOfSubfolders } from './no-classes.js';
import { withGroups } from './pattern.js';
import { groupsInTables, isListed, readLabelTables, rivalTable } from './tables/label-tables.js';

export function readFolder(root: Folder, warn: Warn): Example[] {
  const splits = splitFolders(root);
  if (splits.length === 0) {
    const listed = readIndexFiles(root, warn) ?? readLabelTables(root, warn);
    if (listed) return listed;
  }

  const filled = root.imageFolders();
  if (filled.length === 0) {
    const arrays = readArrayFolder(root);
    if (arrays) return arrays;
    throw root.hasOwnImages() ? noClasses(root) : nothingToRead(root);
  }
  warnOfLooseImages(root, warn);
  if (filled.length === 1 && isWrapper(filled[0], root)) return readFolder(filled[0].folder, warn);
  warnOfUnread(root, warn);
  const examples = splits.length > 0 ? readSplitFolders(root, splits, warn) : readClassFolders(root, warn);
  const groups = groupsInTables(root, warn);
  const grouped = groups.size > 0 && withGroups(examples, (name) => groups.get(name));
  if (grouped) return grouped;
  warnOfSubfolders(examples, root, warn);
  return examples;
}

function readClassFolders(root: Folder, warn: Warn): Example[] {
  const examples = rivalTable(root, warn) ?? classFolders({ path: '', folder: root });
  // Neither `images` nor Kaggle's `train` and `test` are classes, if something else says what the classes are.
  if (examples.every(({ label }) => isStoreroom(label)) && hintOf(root)) throw noClasses(root);
  return examples;
}

function readSplitFolders(root: Folder, splits: ReturnType<typeof splitFolders>, warn: Warn): Example[] {
  const others = root
    .imageFolders()
    .flatMap(({ path }) => (splits.some((each) => each.path === path) ? [] : path));
  warnOf(warn, others, `left out folders of ${root.location} that are no split of classes`);
  return readSplits(splits, ({ path, folder }) => {
    const listed = isListed(folder) ? readLabelTables(folder, warn) : rivalTable(folder, warn);
    // Tables that name several splits cannot be meant for this one.
    if (listed && !listed[0].split) return movedInto(path, listed);
    warnOfLooseImages(folder, warn);
    return classFolders({ path, folder });
  });
}

/** Whether the only folder of a dataset is the dataset, and not its one class or its one split. */
function isWrapper({ path, folder }: Place, root: Folder): boolean {
  if (indexFiles(folder).length > 0 || isListed(folder)) return true;
  if (splitNamed(path)) return splitFolders(folder).length > 1;
  // `val/Latin/a` is the class `Latin/a`, whether `val` is opened by itself or with the other splits.
  if (splitNamed(basename(root.location))) return splitFolders(folder).length > 0;
  return folder.imageFolders().length > 0;
}

/** A folder called `train` that holds only images is a class, as in CIFAR-100, unless a table gives them classes. */
function splitFolders(root: Folder) {
  const found = root.subfolders().flatMap(({ path, folder }) => {
    const split = splitNamed(path);
    if (!split) return [];
    const isTable = isListed(folder) && !root.hasClassFolders();
    // Kaggle's train/train/ and Roboflow's train/images/ hold no class folder.
    const isFolders = folder.imageFolders().length > 0 && (folder.hasClassFolders(1) || !isListed(root));
    return isTable || isFolders ? { split, location: folder.location, path, folder, isTable } : [];
  });
  const [only] = found;
  return found.length === 1 && !only.isTable && only.folder.hasOwnImages() ? [] : found;
}

/** Every folder below `top` that holds images is a class, named by its path from there. */
function classFolders(top: Place): Example[] {
  const [, ...below] = top.folder.walk();
  return below.flatMap(({ path, folder }) =>
    folder.images(joinPath(top.path, path)).map((image) => ({ image, label: path })),
  );
}

function warnOfLooseImages(folder: Folder, warn: Warn): void {
  const names = folder.images().map(({ name }) => name);
  warnOf(warn, names, `left out images of ${folder.location} that are in no class folder`);
}
