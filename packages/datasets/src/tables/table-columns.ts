// Which column of a table holds the images, and which the classes. What is in doubt is asked, never guessed.
import { type CsvRow, InputError, listSome } from '@fewfold/core';
import { severalClasses } from '../annotation.js';
import type { ImageSource } from '../images/image-source.js';
import { splitNamed } from '../names.js';

/** Headers in lower case and without separators, best first. */
const IMAGE_HEADERS = ['filename', 'imagename', 'imagepath', 'filepath', 'path', 'file', 'image'];
const CLASS_HEADERS = ['classname', 'label', 'class', 'category'];
/** These settle a doubt between columns, but do not make a row the header. */
const LIKELY_CLASS_HEADERS = [...CLASS_HEADERS, 'labelname', 'labels', 'classid', 'target'];
/** Columns whose values should not lie on both sides of a split, though only `group` is taken at its word. */
const GROUP_LIKE =
  /^((patient|subject|participant|donor)(id|no|number)?|(case|study|lesion|person|animal|slide|specimen|video|seq|sequence|session|group)(id|no|number))$/;
const ONE = /^(1([.,]0+)?|true)$/i;
const ZERO = /^(0([.,]0+)?|false|)$/i;
const SAMPLED_ROWS = 200;

export interface Table {
  readonly location: string;
  /** A bare list has none. */
  readonly header?: readonly string[];
  readonly rows: readonly CsvRow[];
  /** The images that the file holds itself, by the names that stand for them in its cells. */
  readonly images?: ReadonlyMap<string, ImageSource>;
}

export function placeOf({ location }: Table, row: CsvRow): string {
  return `row ${row.number} of ${location}`;
}

/** The places of the image column and the class column by their usual names, or -1. */
export function knownColumns(header: readonly string[] = [], classHeaders = CLASS_HEADERS): number[] {
  const keys = header.map(keyOf);
  return [IMAGE_HEADERS, classHeaders].map((names) =>
    keys.indexOf(names.find((name) => keys.includes(name)) ?? '?'),
  );
}

export function hasUsualColumns({ cells }: CsvRow): boolean {
  return !knownColumns(cells).includes(-1);
}

export function keyOf(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
}

export function columnNamed({ header = [] }: Table, key: string): number {
  return header.map(keyOf).indexOf(key);
}

/** A column such as `patient_id` in which some value recurs, or -1. */
export function groupLikeColumn({ header = [], rows }: Table): number {
  return header.findIndex((name, column) => {
    const values = GROUP_LIKE.test(keyOf(name)) ? cellsAt(rows, column).filter(Boolean) : [];
    return new Set(values).size < values.length;
  });
}

/** The column with a usual name, or else the one that names the most images. -1 where none names any. */
export function imageColumn(table: Table, isImage: (cell: string) => boolean): number {
  const [known] = knownColumns(table.header);
  if (known >= 0) return known;
  const sample = table.rows.slice(0, SAMPLED_ROWS);
  const columns = columnsOf(table);
  const counts = columns.map((column) => [...new Set(cellsAt(sample, column))].filter(isImage).length);
  const best = columns.filter((_, i) => counts[i] > 0 && counts[i] === Math.max(...counts));
  if (best.length < 2 || !table.header) return best[0] ?? -1;
  const id = best.find((column) => /^(image|img)?id$/.test(keyOf(table.header?.[column] ?? '')));
  if (id !== undefined) return id;
  throw ambiguous(table, best, 'images', 'filename');
}

/** Gives a row's class, or '' where it has none. `undefined` where no column but those `taken` could hold classes. */
export function classReader(
  table: Table,
  image: number,
  taken: readonly number[],
): ((row: CsvRow) => string) | undefined {
  const { header, rows, location } = table;
  const reading = (column: number) => (row: CsvRow) => {
    const label = row.cells[column] ?? '';
    if (/^\[.*,.*\]$/.test(label)) throw severalClasses(placeOf(table, row), label);
    return label;
  };
  const others = columnsOf(table).filter((column) => column !== image && !taken.includes(column));
  if (!header) return reading(others.find((column) => column > image) ?? image - 1);

  const [, known] = knownColumns(header, LIKELY_CLASS_HEADERS);
  if (known >= 0) {
    const differs = (column: number) => rows.some(({ cells }) => cells[column] !== cells[known]);
    if (others.some((column) => keyOf(header[column]) === keyOf(header[known]) && differs(column)))
      throw new InputError(`${location} has two columns named "${header[known]}". Rename one.`);
    return reading(known);
  }
  // Neither a split, nor a row's own number, nor a patient, nor a remark on a few rows is a class.
  const values = new Map(others.map((column) => [column, [...new Set(cellsAt(rows, column))]]));
  const isMark = (value: string) => ONE.test(value) || ZERO.test(value);
  const possible = others.filter((column) => {
    const distinct = values.get(column) ?? [];
    const isSplit = distinct.every((value) => !value || splitNamed(value));
    const isSerial =
      distinct.length === rows.length && rows.length > 2 && distinct.every((value) => /^\d+$/.test(value));
    const isRemark =
      !distinct.every(isMark) && cellsAt(rows, column).filter(Boolean).length <= rows.length / 2;
    const isGroup = GROUP_LIKE.test(keyOf(header[column]));
    return !isSplit && !((isSerial || isRemark || isGroup) && others.length > 1);
  });
  if (possible.length > 1 && possible.every((column) => values.get(column)?.every(isMark))) {
    return (row) => {
      const marked = possible.filter((column) => ONE.test(row.cells[column])).map((column) => header[column]);
      if (marked.length > 1) throw severalClasses(placeOf(table, row), marked.join(' and '));
      return marked[0] ?? '';
    };
  }
  if (possible.length === 1) return reading(possible[0]);
  if (possible.length === 0 && others.length < 2) return undefined;
  throw ambiguous(table, possible.length > 0 ? possible : others, 'classes', 'label');
}

/** A column with no name is a saved index. */
function columnsOf({ header, rows }: Table): number[] {
  return (header ?? rows[0].cells).flatMap((cell, column) => (cell ? column : []));
}

function cellsAt(rows: readonly CsvRow[], column: number): string[] {
  return rows.map(({ cells }) => cells[column] ?? '');
}

function ambiguous(table: Table, columns: number[], what: string, name: string): InputError {
  const names = columns.map((column) => `"${table.header?.[column]}"`);
  return new InputError(
    `${table.location} could have its ${what} in any of the columns ${listSome(names, 20)}. Rename the right one to "${name}", or remove the others.`,
  );
}
