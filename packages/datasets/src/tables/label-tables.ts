// Tables of any name beside the images: labels.csv, metadata.jsonl, _classes.csv, train_labels.txt.
import { posix } from 'node:path';
import { groupBy, memo } from '@fewfold/core';
import { type Example, joinParts } from '../examples.js';
import type { DataFile, Folder, Warn } from '../folder.js';
import { unlisted, warnOfOverruled, warnOfUnlisted } from '../left-out.js';
import { splitWithin } from '../names.js';
import { boxFault } from './box-columns.js';
import { columnNamed, knownColumns } from './table-columns.js';
import {
  annotationsIn,
  examplesIn,
  type ImageTable,
  openTable,
  unlessFaulty,
  warnOfUnusedGroups,
} from './table-layout.js';

const TABLE = /\.(csv|tsv|jsonl?|txt)$/i;
const LABELS = /label|class/i;
/** Kaggle's sample of an answer has the columns of a table of labels, and made-up classes. */
const NOT_LABELS = /submission|^readme|^licen[cs]e/i;
/** More than a dataset has. Beyond it they are notes, one for each image. */
const MOST_TABLES = 20;

const opened = new WeakMap<Folder, ImageTable[]>();

/** Whether a table, and not the folders, gives the classes of the images in here. */
export function isListed(folder: Folder): boolean {
  return folder.hasImages() && !folder.hasClassFolders() && tablesIn(folder).length > 0;
}

/** The examples that such tables give, if there are any. */
export function readLabelTables(root: Folder, warn: Warn): Example[] | undefined {
  if (!isListed(root)) return undefined;
  const found = tablesIn(root).flatMap((table) => {
    const split = splitWithin(posix.basename(table.location));
    const examples = examplesIn(table, warn, split);
    return examples?.length ? { location: table.location, split, examples } : [];
  });
  if (found.length === 0) return undefined;
  const all = joinParts(found);
  warnOfUnlisted(root, all, warn);
  return all;
}

/**
 * Among class folders, a table counts only if it gives one folder several classes. Its classes are then used, where
 * it plainly holds labels and lists every image. Either way there is a warning.
 */
export function rivalTable(root: Folder, warn: Warn): Example[] | undefined {
  const countClasses = (examples: Example[]) => new Set(examples.map(({ label }) => label)).size;
  for (const file of candidatesIn(root)) {
    const isNamed = LABELS.test(file.name);
    if (!isSure(file) && !isNamed) continue;
    const table = unlessFaulty(() => openTable(file, root));
    const examples = unlessFaulty(() => examplesIn(table, () => {}));
    if (!table || !examples) continue;
    if (countClasses(examples) === table.rows.length) continue; // captions
    const byFolder = groupBy(examples, ({ image }) => posix.dirname(image.name));
    if ([...byFolder.values()].every((members) => countClasses(members) === 1)) continue;
    const isLabels = isNamed || knownColumns(table.header)[1] >= 0;
    if (isLabels && unlisted(root, examples).length === 0) {
      warn(
        `the classes are those of ${file.location}, which differ from its folders. To use the folders, remove it.`,
      );
      return examplesIn(table, warn);
    }
    warnOfOverruled(file, warn);
  }
  return undefined;
}

/** The groups that tables give to images whose classes come from their folders. It warns of columns that go unused. */
export function groupsInTables(root: Folder, warn: Warn): Map<string, string> {
  const groups = new Map<string, string>();
  for (const file of candidatesIn(root).filter(isSure)) {
    const table = unlessFaulty(() => openTable(file, root));
    if (!table) continue;
    const fault = boxFault(table);
    if (fault) warn(fault);
    else if (columnNamed(table, 'group') < 0) warnOfUnusedGroups(table, warn);
    else {
      for (const { image, group } of annotationsIn(table, warn))
        if (image && group) groups.set(image.name, group);
    }
  }
  return groups;
}

/** Notes and other tools' files end in .txt and .json too, so those count only where no other table is. */
export function tablesIn(root: Folder): ImageTable[] {
  return memo(opened, root, () => {
    const files = candidatesIn(root);
    const sure = files.filter(isSure).flatMap((file) => openTable(file, root) ?? []);
    if (sure.length > 0) return sure;
    const others = files.flatMap((file) => unlessFaulty(() => openTable(file, root)) ?? []);
    return others.filter(({ rows }) => rows.length > 1);
  });
}

/** In the folder, or in one inside it that has no images, such as `annotations`. */
function candidatesIn(root: Folder): DataFile[] {
  const bare = [...root.folders.values()].filter((folder) => !folder.hasImages());
  return [root, ...bare].flatMap((folder) => {
    const files = folder.filesLike(TABLE).filter(({ name }) => !NOT_LABELS.test(name));
    return (files.length > MOST_TABLES ? files.filter(isSure) : files).slice(0, MOST_TABLES);
  });
}

function isSure({ name }: DataFile): boolean {
  return /\.(csv|tsv|jsonl)$/i.test(name);
}
