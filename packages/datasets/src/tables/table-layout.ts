// A row per image. One reader serves miniImageNet, EasyFSL, Kaggle, Hugging Face, Roboflow and Caffe.
import { type CsvRow, InputError, listSome, memo } from '@fewfold/core';
import type { Classes, Folder, TextFile } from '../folder.js';
import { endsLikeImage, type SplitName } from '../names.js';
import { type ImageFinder, imageFinder } from './image-finder.js';
import { classReader, imageColumn, type Table } from './table-columns.js';
import { parseTable } from './table-rows.js';

export interface ImageTable extends Table {
  /** `undefined` where no column could hold them. */
  classes(split?: SplitName): Classes | undefined;
}

const finders = new WeakMap<Folder, ImageFinder>();

/** `undefined` where the file is no table of the images under `root`. */
export function openTable(file: TextFile, root: Folder): ImageTable | undefined {
  const finder = memo(finders, root, () => imageFinder(root));
  const isImage = (cell: string) => endsLikeImage(cell) === true || finder.matches(cell).length > 0;
  const table = parseTable(file, isImage);
  const column = table ? imageColumn(table, isImage) : -1;
  if (!table || column < 0) return undefined;

  const classes = (split?: SplitName): Classes | undefined => {
    const classOf = classReader(table, column);
    if (!classOf) return undefined;
    const found: Classes = new Map();
    const missing: string[] = [];
    for (const row of table.rows) {
      const [image, label] = [row.cells[column], classOf(row)];
      if (!image && !label) continue;
      checkRow(table, row, image, label);
      const sources = finder.find(image, label, split);
      if (sources.length > 1) {
        const names = listSome(
          sources.map(({ name }) => name),
          3,
        );
        throw new InputError(
          `row ${row.number} of ${file.location}: "${image}" could be any of ${names}. Give the whole path.`,
        );
      }
      if (sources.length === 1) memo(found, label, () => []).push(sources[0]);
      else missing.push(`"${image}" of class "${label}" (row ${row.number})`);
    }
    if (missing.length === 0) return found;
    throw new InputError(
      `${file.location} lists images that are not there: ${listSome(missing, 3)}. ` +
        `Put them in images/ or CLASS/ under ${root.location}, or remove the rows.`,
    );
  };
  return { ...table, classes };
}

/** For a file that has to be a table of images and classes. */
export function readTable(file: TextFile, root: Folder, split?: SplitName): Classes {
  const classes = openTable(file, root)?.classes(split);
  if (classes) return classes;
  throw new InputError(
    `${file.location} has no header that names an image column and a class column, and no rows that pair ` +
      `the images under ${root.location} with classes. Start it with "filename,label".`,
  );
}

function checkRow(
  { location, header }: Table,
  { number, cells }: CsvRow,
  image: string,
  label: string,
): void {
  if (!image || !label)
    throw new InputError(
      `row ${number} of ${location} has no ${image ? 'class' : 'image'}. Fill it in or remove the row.`,
    );
  if (header && cells.findLastIndex(Boolean) >= header.length) {
    throw new InputError(
      `row ${number} of ${location} has more cells than the header has names. Name every column, and put ` +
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
