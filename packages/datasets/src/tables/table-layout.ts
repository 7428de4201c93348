// A row per example. One reader serves miniImageNet, EasyFSL, Kaggle, Hugging Face, Roboflow, GTSRB and Caffe.
import { type CsvRow, InputError, listSome } from '@fewfold/core';
import { classesOfExamples, type Example } from '../examples.js';
import type { Classes, Folder, TextFile, Warn } from '../folder.js';
import { endsLikeImage, type SplitName } from '../names.js';
import { boxColumns, boxReader } from './box-columns.js';
import { finderOf, type ImageFinder, onlyImage } from './image-finder.js';
import { classReader, columnNamed, groupLikeColumn, imageColumn, type Table } from './table-columns.js';
import { parseTable } from './table-rows.js';

/** What "fewfold label" writes under `how`. Such a row with no class was skipped, or waits to be asked again. */
const LABEL_PAGE_MARK = /^(skipped|chosen|random)$/i;

export interface ImageTable extends Table {
  /** The rows, whether or not they have classes. */
  images(warn: Warn, split?: SplitName): Example[];
  /** The rows with their classes. `undefined` where no column could hold them. */
  examples(warn: Warn, split?: SplitName): Example[] | undefined;
  classes(warn: Warn, split?: SplitName): Classes | undefined;
}

/** `undefined` where the file is no table of the images under `root`. */
export function openTable(file: TextFile, root: Folder): ImageTable | undefined {
  const finder = finderOf(root);
  const table = parseTable(file, (cell) => namesImage(cell, finder));
  return table && imageTable(table, finder);
}

export function imageTable(table: Table, finder: ImageFinder): ImageTable | undefined {
  const { location } = table;
  const column = imageColumn(table, (cell) => namesImage(cell, finder));
  if (column < 0) return undefined;
  // "fewfold label" notes in `how` why it asked about each photo.
  const [group, how] = ['group', 'how'].map((name) => columnNamed(table, name));

  const read = (
    rows: readonly CsvRow[],
    classOf: (row: CsvRow) => string,
    warn: Warn,
    split?: SplitName,
  ): Example[] => {
    const boxOf = boxReader(table, warn);
    return rows.flatMap((row) => {
      const [file, label] = [row.cells[column], classOf(row)];
      const place = `row ${row.number} of ${location}`;
      if (!file && !label) return [];
      checkRow(table, row, place, file);
      const image = onlyImage(finder.find(file, label, split), place, file);
      return { place, file, image, label, group: row.cells[group] || undefined, ...boxOf(row) };
    });
  };

  const examples: ImageTable['examples'] = (warn, split) => {
    const boxes = boxColumns(table.header);
    const isOnlyOther = table.header?.filter(Boolean).length === 2;
    const groupLike = table.header?.[group < 0 ? groupLikeColumn(table) : group];
    const classOf = classReader(table, column, isOnlyOther ? [] : [...boxes, how, group]);
    if (!classOf) return undefined;
    if (isOnlyOther && groupLike) {
      warn(
        `the classes are taken from the column "${groupLike}" of ${location}, since it has no other. ` +
          'If those are not the classes, add a column "label".',
      );
    } else if (group < 0) warnOfUnusedGroups(table, warn);
    const rows = table.rows.filter((row) => !LABEL_PAGE_MARK.test(row.cells[how] ?? '') || classOf(row));
    // In a table of boxes, a row with neither class nor box is an image with nothing in it.
    const found = read(rows, classOf, warn, split).filter(
      ({ label, corners }) => label || corners || !boxes.length,
    );
    if (isOnlyOther && group >= 0) return found.map((example) => ({ ...example, group: undefined }));
    const gone = found.filter(({ image }) => !image && how >= 0).map(({ file }) => file);
    if (gone.length === 0 || gone.length === found.length) return found;
    warn(`left out rows of ${location} whose photos are no longer there: ${listSome(gone, 3)}.`);
    return found.filter(({ image }) => image);
  };
  return {
    ...table,
    images: (warn, split) => read(table.rows, () => '', warn, split),
    examples,
    classes(warn, split) {
      const found = examples(warn, split);
      return found && classesOfExamples(found, warn);
    },
  };
}

/** For a file that has to be a table of images and classes. */
export function readTable(file: TextFile, root: Folder, warn: Warn, split?: SplitName): Classes {
  const classes = openTable(file, root)?.classes(warn, split);
  if (classes) return classes;
  throw noClassesIn(file.location, root);
}

export function noClassesIn(location: string, root: Folder): InputError {
  return new InputError(
    `${location} has no header that names an image column and a class column, and no rows that pair ` +
      `the images under ${root.location} with classes. Start it with "filename,label".`,
  );
}

function namesImage(cell: string, finder: ImageFinder): boolean {
  return endsLikeImage(cell) === true || finder.matches(cell).length > 0;
}

export function warnOfUnusedGroups(table: Table, warn: Warn): void {
  const name = table.header?.[groupLikeColumn(table)];
  if (name === undefined) return;
  warn(
    `the column "${name}" of ${table.location} is not used, so images that share a value in it can be both ` +
      'learnt from and tested on, which inflates accuracy. Rename it to "group" to keep them together.',
  );
}

function checkRow({ header }: Table, { cells }: CsvRow, place: string, image: string): void {
  if (!image) throw new InputError(`${place} has no image. Fill it in or remove the row.`);
  if (header && cells.findLastIndex(Boolean) >= header.length) {
    throw new InputError(
      `${place} has more cells than the header has names. Name every column, and put ` +
        'quotes around a cell that holds the separator.',
    );
  }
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
