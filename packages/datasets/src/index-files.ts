// The files that list a split, such as train.csv.
import { extname, parse } from 'node:path';
import { csvHeaders } from '@fewfold/core';
import { type Example, readSplits } from './examples.js';
import type { Folder, TextFile, Warn } from './folder.js';
import { isEasySet, isSplitList, readEasySet, readSplitList } from './list-layouts.js';
import { endsLikeImage, type SplitName, splitNamed } from './names.js';
import { hasUsualColumns, keyOf } from './tables/table-columns.js';
import { openTable, readTable, unlessFaulty } from './tables/table-layout.js';

const SPREADSHEET = /\.([ct]sv|jsonl)$/i;

/** Where a dataset has several kinds, the first is read. Notes and other tools' files go by the same names. */
const KINDS: readonly [ending: RegExp, recognises: (file: TextFile, root: Folder) => boolean][] = [
  [/\.csv$/i, () => true],
  [/\.tsv$/i, () => true],
  [/\.json$/i, isEasySet],
  [/\.txt$/i, (file, root) => isSplitList(file, root) || isImageList(file, root)],
  [/\.jsonl$/i, isImageList],
];

export function isIndexFile(name: string): boolean {
  return KINDS.some(([ending]) => ending.test(name));
}

export function readIndexFile(file: TextFile, root: Folder, warn: Warn, split?: SplitName): Example[] {
  const ending = extname(file.location).toLowerCase();
  const isRecords = /^\s*\[/.test(file.text()) && !isEasySet(file);
  if (ending === '.json' && !isRecords) return readEasySet(file, root);
  if (ending === '.txt' && !isImageList(file, root)) return readSplitList(file, root);
  return readTable(file, root, warn, split);
}

/** `undefined` where the folder has none. */
export function readIndexFiles(root: Folder, warn: Warn): Example[] | undefined {
  const files = indexFiles(root);
  if (files.length === 0) return undefined;
  const [train, test] = ['train', 'test'].map((split) => files.find((file) => file.split === split));
  const hasOthers = files.some((file) => file !== train && file !== test);
  if (!train || hasOthers || !isWhole(train, test, root))
    return readSplits(files, (file) => readIndexFile(file, root, warn, file.split));
  if (test) {
    warn(
      `left out ${test.location}: it lacks columns of ${train.location}, so it is taken to have no classes.`,
    );
  }
  return readTable(train, root, warn);
}

/** Looks at the root, then in `splits/` and the folders of that. */
export function indexFiles(root: Folder) {
  const below = root
    .subfolders()
    .filter(({ path }) => path.toLowerCase() === 'splits')
    .flatMap((splits) => [splits, ...splits.folder.subfolders()].map(({ folder }) => folder));
  for (const folders of [[root], below]) {
    for (const [ending, recognises] of KINDS) {
      const found = folders
        .flatMap((folder) => folder.filesLike(ending))
        .flatMap((file) => {
          const split = splitNamed(parse(file.name).name);
          return split ? { ...file, split } : [];
        });
      if (found.some((file) => recognises(file, root))) return found;
    }
  }
  return [];
}

/** Whether most rows pair a file's name with something, which a note that mentions an image does not. */
function isImageList(file: TextFile, root: Folder): boolean {
  const rows = unlessFaulty(() => openTable(file, root))?.rows ?? [];
  const named = rows.filter(({ cells }) => cells.filter(Boolean).length > 1 && cells.some(endsLikeImage));
  return named.length > rows.length / 2;
}

/**
 * Kaggle's train.csv is a whole dataset: the test.csv beside it lacks the classes. Alone, a train.csv with the usual
 * headers of a benchmark is that benchmark's train split.
 */
function isWhole(train: TextFile, test: TextFile | undefined, root: Folder): boolean {
  if (!SPREADSHEET.test(train.location)) return false;
  const headers = csvHeaders((test ?? train).text());
  if (headers.some(hasUsualColumns)) return false;
  if (!test) return true;
  const keysOf = (cells: readonly string[] = []) => cells.map(keyOf).filter(Boolean);
  const columns = keysOf(openTable(train, root)?.header);
  const shared = headers
    .map(({ cells }) => keysOf(cells))
    .find((keys) => keys.length > 0 && keys.every((key) => columns.includes(key)));
  return shared !== undefined && shared.length !== columns.length;
}
