// Trees here split on bins, not on raw values: each column is cut into equal steps between two outer quantiles.
import type { Matrix, Vector } from '@fewfold/core/toolkit';
import { Arena, type Argument, roundUp } from './arena.js';
import { rowBuffer } from './row-buffer.js';

/** Bins over all columns. Wide data has cuts to spare, and this many keep scoring inside a core's own cache. */
const TOTAL_BINS = 16384;
const SAMPLED_ROWS = 2048;
const ROWS_AT_ONCE = 512;

export interface Grid {
  /** For each column: a power of two from 16 to 256. */
  readonly bins: number;
  /** The middle of each column's first bin. */
  readonly lows: Float32Array;
  /** Each column's bins per unit. */
  readonly scales: Float32Array;
}

/** A binned training set in an arena of its own. */
export interface BinnedRows {
  readonly arena: Arena;
  readonly grid: Grid;
  /** [cols][stride] */
  readonly columns: Uint8Array;
  readonly stride: number;
  /** The fields of the kernels' `Table`. */
  readonly table: Argument[];
}

/** The plain version of the kernels' binning. */
export function binsOf(row: Vector, { bins, lows, scales }: Grid): Uint8Array {
  const rounded = new Uint8ClampedArray(row.length);
  for (let col = 0; col < row.length; col++) {
    rounded[col] = Math.min(bins - 1, Math.fround(Math.fround(row[col] - lows[col]) * scales[col]));
  }
  return new Uint8Array(rounded.buffer);
}

/** The fields of the kernels' `Grid`. */
export function placeGrid(arena: Arena, { lows, scales, bins }: Grid): Argument[] {
  return [arena.copy(lows), arena.copy(scales), lows.length, bins];
}

export function binRows(rows: Matrix): BinnedRows {
  const arena = new Arena();
  const grid = fitGrid(arena, rows);
  const stride = roundUp(rows.rows, 16);
  const columns = arena.array(Uint8Array, roundUp(rows.cols, 16) * stride);
  const table = [...placeGrid(arena, grid), columns, stride, rows.rows];
  const record = arena.record(...table);
  const scratch = arena.array(Uint8Array, 512);
  const place = rowBuffer(arena, ROWS_AT_ONCE, rows.cols);
  for (let start = 0; start < rows.rows; start += ROWS_AT_ONCE) {
    const end = Math.min(rows.rows, start + ROWS_AT_ONCE);
    const operands = place(rows, start, end);
    for (let col = 0; col < rows.cols; col += 16) {
      const tile = columns.subarray(col * stride + start);
      arena.call('quantiseTile', record, col, operands, end - start, tile, stride, scratch);
    }
  }
  return { arena, grid, columns, stride, table };
}

/** Half a bin's share of the rows lies beyond each end of the grid, so that outliers cannot stretch it. */
function fitGrid(arena: Arena, { rows, cols, data }: Matrix): Grid {
  const bins = 2 ** Math.max(4, Math.min(8, Math.floor(Math.log2(TOTAL_BINS / cols))));
  const width = roundUp(cols, 4);
  const sampled = Math.min(rows, SAMPLED_ROWS);
  const kept = Math.ceil(sampled / (2 * bins));
  const lowest = arena.array(Float32Array, kept * width).fill(Number.POSITIVE_INFINITY);
  const highest = arena.array(Float32Array, kept * width).fill(Number.NEGATIVE_INFINITY);
  const values = arena.array(Float32Array, width);
  for (let i = 0; i < sampled; i++) {
    // Steps of a large prime meet no row twice, and no pattern in the order of the rows.
    const row = (i * 2654435761) % rows;
    values.set(data.subarray(row * cols, (row + 1) * cols));
    arena.call('keepExtremes', values, width, kept, lowest, highest);
  }
  const grid = { bins, lows: new Float32Array(cols), scales: new Float32Array(cols) };
  for (let col = 0; col < cols; col++) {
    const inner = (kept - 1) * width + col;
    const at = highest[inner] > lowest[inner] ? inner : col;
    grid.lows[col] = lowest[at];
    // A column that is constant in the sample gets steps so fine that any other value stands out.
    grid.scales[col] = Math.min((bins - 1) / (highest[at] - lowest[at]), 1e30);
  }
  return grid;
}
