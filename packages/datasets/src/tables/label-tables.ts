// Tables of any name beside the images: labels.csv, metadata.jsonl, _classes.csv, train_labels.txt.
import { posix } from 'node:path';
import { InputError, listSome, memo } from '@fewfold/core';
import {
  type Classes,
  type Folder,
  hasImages,
  imagesBelow,
  type Layout,
  readTextFile,
  type Warn,
} from '../folder.js';
import { type SplitName, splitWithin } from '../names.js';
import { boxFault } from './box-columns.js';
import { columnNamed, knownColumns } from './table-columns.js';
import { type ImageTable, openTable, unlessFaulty, warnOfUnusedGroups } from './table-layout.js';

const TABLE = /\.(csv|tsv|jsonl?|txt)$/i;
const SURELY_TABLE = /\.(csv|tsv|jsonl)$/i;
const LABELS = /label|class/i;
/** Kaggle's sample of an answer has the columns of a table of labels, and made-up classes. */
const NOT_LABELS = /submission|^readme|^licen[cs]e/i;
/** More than a dataset has. Beyond it they are notes, one for each image. */
const MOST_TABLES = 20;

const opened = new WeakMap<Folder, ImageTable[]>();

/** The layout that the tables in `root` give, if there are any. */
export function readLabelTables(root: Folder, warn: Warn): Layout | undefined {
  const found = tablesIn(root).flatMap((table) => {
    const split = splitWithin(posix.basename(table.location));
    const classes = table.classes(warn, split);
    return classes?.size ? { location: table.location, split, classes } : [];
  });
  if (found.length === 0) return undefined;
  const splits = new Set(found.flatMap(({ split }) => split ?? []));
  if (found.length > 1 && splits.size < found.length) {
    const names = found.map(({ location }) => location);
    throw new InputError(
      `several tables could give the classes: ${listSome(names, 5)}. Name one of them as the dataset.`,
    );
  }
  const listed = found.map(({ classes }) => classes);
  warnOfUnlisted(root, listed, warn);
  if (found.length === 1) return { unsplit: found[0].classes };
  return Object.fromEntries(found.map(({ split, classes }) => [split as SplitName, classes]));
}

export function hasLabelTable(folder: Folder): boolean {
  return tablesIn(folder).length > 0;
}

/**
 * Among class folders, a table counts only if it gives one folder several classes. Its classes are then used, where
 * it plainly holds labels and lists every image. Either way there is a warning.
 */
export function rivalTable(root: Folder, warn: Warn): Classes | undefined {
  for (const { name, location, isSure, open } of candidatesIn(root)) {
    if (!isSure && !LABELS.test(name)) continue;
    const table = unlessFaulty(open);
    const classes = unlessFaulty(() => table?.classes(() => {}));
    if (!table || !classes || classes.size === table.rows.length) continue; // captions, or no classes at all
    const folders = [...classes.values()].flatMap((images) => [
      ...new Set(images.map((image) => posix.dirname(image.name))),
    ]);
    if (new Set(folders).size === folders.length) continue;
    const isLabels = LABELS.test(name) || knownColumns(table.header)[1] >= 0;
    if (isLabels && unlisted(root, [classes]).length === 0) {
      warn(
        `the classes are those of ${location}, which differ from its folders. To use the folders, remove it.`,
      );
      return table.classes(warn);
    }
    warn(
      `the folders are taken as the classes, but ${location} gives others. To use those, name it as the dataset.`,
    );
  }
  return undefined;
}

/** The groups that tables give to images whose classes come from their folders. It warns of columns that go unused. */
export function groupsInTables(root: Folder, warn: Warn): Map<string, string> {
  const groups = new Map<string, string>();
  for (const { isSure, open } of candidatesIn(root)) {
    const table = isSure && unlessFaulty(open);
    if (!table) continue;
    const fault = boxFault(table);
    if (fault) warn(fault);
    else if (columnNamed(table, 'group') < 0) warnOfUnusedGroups(table, warn);
    else for (const { image, group } of table.images(warn)) if (image && group) groups.set(image.name, group);
  }
  return groups;
}

/** In the folder, or in one inside it that has no images, such as `annotations`. */
function candidatesIn(root: Folder) {
  return [root, ...[...root.folders.values()].filter((folder) => !hasImages(folder))].flatMap((folder) => {
    const files = [...folder.files].filter(([name]) => TABLE.test(name) && !NOT_LABELS.test(name));
    return (files.length > MOST_TABLES ? files.filter(([name]) => SURELY_TABLE.test(name)) : files)
      .slice(0, MOST_TABLES)
      .map(([name, source]) => {
        const location = `${folder.location}/${name}`;
        const open = () => openTable(readTextFile(location, source), root);
        return { name, location, isSure: SURELY_TABLE.test(name), open };
      });
  });
}

/** Notes and other tools' files end in .txt and .json too, so those count only where no other table is. */
function tablesIn(root: Folder): ImageTable[] {
  return memo(opened, root, () => {
    const candidates = candidatesIn(root);
    const sure = candidates.flatMap(({ isSure, open }) => (isSure && open()) || []);
    if (sure.length > 0) return sure;
    return candidates.flatMap(({ open }) => unlessFaulty(open) ?? []).filter(({ rows }) => rows.length > 1);
  });
}

export function warnOfUnlisted(root: Folder, listed: Classes[], warn: Warn): void {
  const rest = unlisted(root, listed);
  if (rest.length > 0)
    warn(`left out images of ${root.location} that no table gives a class: ${listSome(rest, 3)}.`);
}

function unlisted(root: Folder, listed: Classes[]): string[] {
  const sources = listed.flatMap((classes) => [...classes.values()].flat());
  const names = new Set(sources.map((source) => (source.whole ?? source).name));
  return imagesBelow(root).flatMap(({ name }) => (names.has(name) ? [] : name));
}
