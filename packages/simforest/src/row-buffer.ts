import type { Matrix, PairList } from '@fewfold/core/toolkit';
import type { Arena } from './arena.js';

/** What a classifier is asked about: the rows of a matrix, or the rows |a − b| of a list of pairs. */
export type Rows = Matrix | PairList;

export function countOf(rows: Rows): number {
  return 'vectors' in rows ? rows.left.length : rows.rows;
}

/** Copies rows to where a kernel can read them. Returns two addresses for each: of a and b, or of the row and 0. */
type RowBuffer = (rows: Rows, start: number, end: number) => Int32Array;

export function rowBuffer(arena: Arena, capacity: number, cols: number): RowBuffer {
  // Kernels read down the columns. An odd number of cache lines per row spreads those reads over the cache.
  const stride = (Math.ceil(cols / 16) | 1) * 16;
  const operands = arena.array(Int32Array, 2 * capacity);
  const values = arena.array(Float32Array, 2 * capacity * stride);
  return (rows, start, end) => {
    let slots = 0;
    const put = (vector: ArrayLike<number>) => {
      values.set(vector, slots * stride);
      return values.byteOffset + slots++ * stride * 4;
    };
    if ('vectors' in rows) {
      const addresses = new Int32Array(rows.vectors.length);
      const addressOf = (index: number) => (addresses[index] ||= put(rows.vectors[index]));
      for (let pair = start, at = 0; pair < end; pair++) {
        operands[at++] = addressOf(rows.left[pair]);
        operands[at++] = addressOf(rows.right[pair]);
      }
    } else {
      for (let row = start, at = 0; row < end; row++) {
        operands[at++] = put(rows.data.subarray(row * cols, (row + 1) * cols));
        operands[at++] = 0;
      }
    }
    return operands;
  };
}
