// A row per example. One reader serves miniImageNet, EasyFSL, Kaggle, Hugging Face, Roboflow, GTSRB and Caffe.
import { type CsvRow, InputError } from '@fewfold/core';
import { type Annotation, examplesOf } from '../annotation.js';
import type { Example } from '../examples.js';
import { type Folder, type TextFile, type Warn, warnOf } from '../folder.js';
import type { SplitName } from '../names.js';
import { boxColumns, boxReader } from './box-columns.js';
import { finderOf, type ImageFinder, onlyImage } from './image-finder.js';
import {
  classReader,
  columnNamed,
  groupLikeColumn,
  imageColumn,
  placeOf,
  type Table,
} from './table-columns.js';
import { parseTable } from './table-rows.js';

/** What "fewfold label" writes under `how`. Such a row with no class was skipped, or waits to be asked again. */
const LABEL_PAGE_MARK = /^(skipped|chosen|random)$/i;

export interface ImageTable extends Table {
  /** The column that names the images, and the way to find them. */
  readonly column: number;
  readonly find: ImageFinder['find'];
}

/** `undefined` where the file is no table of the images under `root`. */
export function openTable(file: TextFile, root: Folder): ImageTable | undefined {
  const table = parseTable(file, finderOf(root).isImage);
  return table && imageTable(table, root);
}

export function imageTable(table: Table, root: Folder): ImageTable | undefined {
  const { isImage, find } = finderOf(root);
  const column = imageColumn(table, isImage);
  return column >= 0 ? { ...table, column, find } : undefined;
}

/** For a file that has to be a table of images and classes. */
export function readTable(file: TextFile, root: Folder, warn: Warn, split?: SplitName): Example[] {
  const examples = examplesIn(openTable(file, root), warn, split);
  if (examples) return examples;
  throw noClassesIn(file, root);
}

/** `undefined` where no column could hold classes. */
export function examplesIn(
  table: ImageTable | undefined,
  warn: Warn,
  split?: SplitName,
): Example[] | undefined {
  const annotations = table && labelledIn(table, warn, split);
  return annotations && examplesOf(annotations, warn);
}

/** The rows with their classes. `undefined` where no column could hold them. */
export function labelledIn(table: ImageTable, warn: Warn, split?: SplitName): Annotation[] | undefined {
  const { location, header } = table;
  const [group, how] = ['group', 'how'].map((name) => columnNamed(table, name));
  const boxes = boxColumns(header);
  const isOnlyOther = header?.filter(Boolean).length === 2;
  const groupLike = header?.[group < 0 ? groupLikeColumn(table) : group];
  const classOf = classReader(table, table.column, isOnlyOther ? [] : [...boxes, how, group]);
  if (!classOf) return undefined;
  if (isOnlyOther && groupLike) {
    warn(
      `the classes are taken from the column "${groupLike}" of ${location}, since it has no other. ` +
        'If those are not the classes, add a column "label".',
    );
  } else if (group < 0) warnOfUnusedGroups(table, warn);
  const rows = how < 0 ? table.rows : namedRows(table, how, classOf, warn);
  // In a table of boxes, a row with neither class nor box is an image with nothing in it.
  const found = annotationsIn(table, warn, split, classOf, rows).filter(
    ({ label, corners }) => label || corners || !boxes.length,
  );
  if (isOnlyOther && group >= 0) return found.map((each) => ({ ...each, group: undefined }));
  const gone = found.filter(({ image }) => !image).map(({ file }) => file);
  if (how < 0 || gone.length === found.length) return found;
  warnOf(warn, gone, `left out rows of ${location} whose photos are no longer there`);
  return found.filter(({ image }) => image);
}

/** A table that "fewfold label" has written to may list photos that have no name yet. */
function namedRows(table: ImageTable, how: number, classOf: (row: CsvRow) => string, warn: Warn): CsvRow[] {
  const unnamed = table.rows.filter((row) => row.cells[table.column] && !classOf(row));
  const unmarked = unnamed.filter(({ cells }) => !LABEL_PAGE_MARK.test(cells[how] ?? ''));
  const files = unmarked.map(({ cells }) => cells[table.column]);
  warnOf(warn, files, `left out rows of ${table.location} that have no class`);
  return table.rows.filter(classOf);
}

/** The rows, by default with no classes. */
export function annotationsIn(
  table: ImageTable,
  warn: Warn,
  split?: SplitName,
  classOf = (_: CsvRow) => '',
  rows = table.rows,
): Annotation[] {
  const { header, column, find } = table;
  const group = columnNamed(table, 'group');
  const boxOf = boxReader(table, warn);
  return rows.flatMap((row) => {
    const [file, label] = [row.cells[column], classOf(row)];
    const place = placeOf(table, row);
    if (!file && !label) return [];
    if (!file) throw new InputError(`${place} has no image. Fill it in or remove the row.`);
    if (header && row.cells.findLastIndex(Boolean) >= header.length) {
      throw new InputError(
        `${place} has more cells than the header has names. Name every column, and put ` +
          'quotes around a cell that holds the separator.',
      );
    }
    const image = table.images?.get(file) ?? onlyImage(find(file, label, split), place, file);
    return { place, file, image, label, group: row.cells[group] || undefined, ...boxOf(row) };
  });
}

export function noClassesIn({ location }: TextFile, root: Folder): InputError {
  return new InputError(
    `${location} has no header that names an image column and a class column, and no rows that pair ` +
      `the images under ${root.location} with classes. Start it with "filename,label".`,
  );
}

export function warnOfUnusedGroups(table: Table, warn: Warn): void {
  const name = table.header?.[groupLikeColumn(table)];
  if (name === undefined) return;
  warn(
    `the column "${name}" of ${table.location} is not used, so images that share a value in it can be both ` +
      'learnt from and tested on, which inflates accuracy. Rename it to "group" to keep them together.',
  );
}

/** For a file that need not be a table of images at all. */
export function unlessFaulty<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}
