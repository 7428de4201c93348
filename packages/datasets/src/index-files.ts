// Finds the files that list a split, such as train.csv.
import { csvHeaders } from '@fewfold/core';
import { type Classes, type Folder, placesIn, readTextFile, type TextFile, type Warn } from './folder.js';

import { isEasySet, isSplitList, readEasySet, readSplitList } from './list-layouts.js';
import { endsLikeImage, type SplitName, splitNamed } from './names.js';
import { keyOf, knownColumns } from './tables/table-columns.js';
import { openTable, readTable, unlessFaulty } from './tables/table-layout.js';

interface IndexKind {
  readonly ending: string;
  /** Notes and other tools' files go by the same names. */
  recognises(file: TextFile, root: Folder): boolean;
  read(file: TextFile, root: Folder, warn: Warn, split?: SplitName): Classes;
}

/** Where a dataset has several kinds, the first is read. */
export const INDEX_KINDS: readonly IndexKind[] = [
  { ending: '.csv', recognises: () => true, read: readTable },
  { ending: '.tsv', recognises: () => true, read: readTable },
  {
    ending: '.json',
    recognises: isEasySet,
    read: (file, root, warn, split) =>
      isEasySet(file) || !/^\s*\[/.test(file.text)
        ? readEasySet(file, root)
        : readTable(file, root, warn, split),
  },
  {
    ending: '.txt',
    recognises: (file, root) => isSplitList(file, root) || isImageList(file, root),
    read: (file, root, warn, split) =>
      isImageList(file, root) ? readTable(file, root, warn, split) : readSplitList(file, root),
  },
  { ending: '.jsonl', recognises: isImageList, read: readTable },
];

/** Whether most rows pair a file's name with something, which a note that mentions an image does not. */
function isImageList(file: TextFile, root: Folder): boolean {
  const rows = unlessFaulty(() => openTable(file, root))?.rows ?? [];
  const named = rows.filter(({ cells }) => cells.filter(Boolean).length > 1 && cells.some(endsLikeImage));
  return named.length > rows.length / 2;
}

/**
 * Kaggle's train.csv, which is a whole dataset: the test.csv beside it lacks the classes. Alone, a train.csv with
 * the usual headers of a benchmark is that benchmark's train split.
 */
export function soleTable(
  files: ReturnType<typeof indexFiles>,
  root: Folder,
  warn: Warn,
): TextFile | undefined {
  const [train, test] = ['train', 'test'].map((split) => files.find((file) => file.split === split));
  if (train?.kind.read !== readTable || files.some((file) => file !== train && file !== test))
    return undefined;
  const isUsual = ({ text }: TextFile) =>
    csvHeaders(text).some(({ cells }) => !knownColumns(cells).includes(-1));
  if (!test) return isUsual(train) ? undefined : train;
  if (isUsual(test)) return undefined;
  const keysOf = (cells: readonly string[] = []) => cells.map(keyOf).filter(Boolean);
  const columns = keysOf(openTable(train, root)?.header);
  const shared = csvHeaders(test.text)
    .map(({ cells }) => keysOf(cells))
    .find((keys) => keys.length > 0 && keys.every((key) => columns.includes(key)));
  if (!shared || shared.length === columns.length) return undefined;
  warn(
    `left out ${test.location}: it lacks columns of ${train.location}, so it is taken to have no classes.`,
  );
  return train;
}

/** Looks at the root, then in `splits/` and the folders of that. */
export function indexFiles(root: Folder) {
  const below = placesIn({ path: '', folder: root })
    .filter(({ path }) => path.toLowerCase() === 'splits')
    .flatMap((splits) => [splits, ...placesIn(splits)].map(({ folder }) => folder));
  for (const folders of [[root], below]) {
    for (const kind of INDEX_KINDS) {
      const found = folders.flatMap((folder) => filesOfKind(folder, kind));
      if (found.some((file) => kind.recognises(file, root))) return found;
    }
  }
  return [];
}

function filesOfKind(folder: Folder, kind: IndexKind) {
  return [...folder.files].flatMap(([name, source]) => {
    const split = name.toLowerCase().endsWith(kind.ending) && splitNamed(name.slice(0, -kind.ending.length));
    return split ? { ...readTextFile(`${folder.location}/${name}`, source), split, kind } : [];
  });
}
