// The columns of a table that give a box.
import { type CsvRow, InputError } from '@fewfold/core';
import type { Annotation } from '../annotation.js';
import type { Warn } from '../folder.js';
import { keyOf, type Table } from './table-columns.js';

/** Each set names xmin, ymin, xmax and ymax. GTSRB puts `Roi.` before them, and others `bbox_`. */
const CORNERS = [
  ['xmin', 'ymin', 'xmax', 'ymax'],
  ['x1', 'y1', 'x2', 'y2'],
  ['minx', 'miny', 'maxx', 'maxy'],
  ['left', 'top', 'right', 'bottom'],
  ['x0', 'y0', 'x1', 'y1'],
  ['xtl', 'ytl', 'xbr', 'ybr'],
  ['startx', 'starty', 'endx', 'endy'],
  ['topleftx', 'toplefty', 'bottomrightx', 'bottomrighty'],
];
const PREFIX = /^(roi|b?box|bndbox)/;
/** Tools disagree on whether `x` and `y` are a corner or the centre, and on what a packed cell holds. */
const DOUBTFUL = [
  /^(x|xmin|x1|left|[xc][xc]|xcent(er|re)|cent(er|re)x)$/,
  /^(y|ymin|y1|top|[yc][yc]|ycent(er|re)|cent(er|re)y)$/,
  /^(w|width|xmax|x2)$/,
  /^(h|height|ymax|y2)$/,
];
const PACKED = /^(b?box(es)?|boundingbox(es)?|objects)$/;
const SIZE = [/^(image|img)?width$/, /^(image|img)?height$/];

const keysOf = (header: readonly string[] = []) => header.map((name) => keyOf(name).replace(PREFIX, ''));

/** The places of xmin, ymin, xmax and ymax, or none. */
export function cornerColumns(header?: readonly string[]): number[] {
  const keys = keysOf(header);
  const names = CORNERS.find((set) => set.every((name) => keys.includes(name)));
  return names?.map((name) => keys.indexOf(name)) ?? [];
}

/** The places of the corners and of the image's size. None of them holds classes. */
export function boxColumns(header?: readonly string[]): number[] {
  const corners = cornerColumns(header);
  const size = SIZE.map((pattern) => keysOf(header).findIndex((key) => pattern.test(key)));
  return corners.length === 0 || size.includes(-1) ? corners : [...corners, ...size];
}

/** Says what is wrong with a table that seems to have boxes in a form that is not read. */
export function boxFault({ location, header, rows }: Table): string | undefined {
  if (cornerColumns(header).length > 0) return undefined;
  const keys = keysOf(header);
  const hasBoxes = header
    ? DOUBTFUL.every((pattern) => keys.some((key) => pattern.test(key))) ||
      keys.some((key) => /^[xy](min|max)$/.test(key)) ||
      header.some((name) => PACKED.test(keyOf(name)))
    : rows[0].cells.some((_, i) => rows.every(({ cells }) => looksLikeBox(cells.slice(i, i + 4))));
  return hasBoxes ? unreadBoxes(location) : undefined;
}

function unreadBoxes(location: string): string {
  return (
    `${location} seems to have boxes, but not in columns named "xmin", "ymin", "xmax" and "ymax". ` +
    'Give it those four, in pixels, or remove its boxes to use the whole images.'
  );
}

/** Two points may be a box's corners under other names. They may also be landmarks, so they are no error. */
function hasUnreadPoints(header: readonly string[]): boolean {
  const keys = keysOf(header);
  const points = keys.filter((key) => /^x|x$/.test(key) && keys.includes(key.replace(/^x|x$/, 'y')));
  return points.length === 2 && cornerColumns(header).length === 0;
}

function looksLikeBox(cells: readonly string[]): boolean {
  const [xmin, ymin, xmax, ymax] = cells.map(Number);
  return cells.every((cell) => cell === '') ? cells.length === 4 : xmax > xmin && ymax > ymin;
}

/** Gives a row's box, if it has one. */
export function boxReader(table: Table, warn: Warn): (row: CsvRow) => Partial<Annotation> {
  const { location, header = [], rows } = table;
  const fault = boxFault(table);
  // Tiny ImageNet lists `PATH CLASS` and then a box, and is meant to be used whole.
  const hasClassFirst =
    !table.header && rows.every(({ cells }) => cells.length === 6 && Number.isNaN(Number(cells[1])));
  if (fault && !hasClassFirst) throw new InputError(fault);
  if (fault || hasUnreadPoints(header)) warn(fault ?? unreadBoxes(location));
  const columns = boxColumns(header);
  const cells = rows.flatMap((row) => columns.slice(0, 4).map((column) => row.cells[column] ?? ''));
  const hasDecimalCommas = cells.some((cell) => /,/.test(cell) && !/^-?[1-9]\d{0,2},\d{3}$/.test(cell));
  const numberIn = (cell = '') => Number((hasDecimalCommas ? cell.replace(',', '.') : cell) || Number.NaN);
  // Open Images gives shares of the image. As pixels, all of its boxes would be empty.
  const inShares = cells.every((cell) => !(Math.abs(numberIn(cell)) >= 2));
  return (row) => {
    if (columns.slice(0, 4).every((column) => !row.cells[column])) return {};
    const [width, height] = columns.slice(4).map((column) => numberIn(row.cells[column]));
    const corners = columns.slice(0, 4).map((column) => {
      const value = numberIn(row.cells[column]);
      if (Number.isFinite(value)) return value;
      throw new InputError(
        `row ${row.number} of ${location} has "${row.cells[column] ?? ''}" as its "${header[column]}". ` +
          'Write a plain number there, such as 1250 or 12.5.',
      );
    });
    return { corners, inShares, size: width > 0 && height > 0 ? [width, height] : undefined };
  };
}
