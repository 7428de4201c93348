import type { Matrix, PairList } from '@fewfold/core/toolkit';
import type { Arena } from './arena.js';

/** What a classifier is asked about: the rows of a matrix, or the rows |a − b| of a list of pairs. */
export type Rows = Matrix | PairList;

export function countOf(rows: Rows): number {
  return 'vectors' in rows ? rows.left.length : rows.rows;
}

/** The place in an arena where one lane's kernels find their next rows. */
export class RowBuffer {
  /** Two addresses for each row: of a and b, or of the row itself and 0. */
  readonly operands: Int32Array;
  readonly #values: Float32Array;
  readonly #stride: number;

  constructor(arena: Arena, capacity: number, cols: number) {
    // Kernels read down the columns. An odd number of cache lines per row spreads those reads over the cache.
    this.#stride = (Math.ceil(cols / 16) | 1) * 16;
    this.operands = arena.array(Int32Array, 2 * capacity);
    this.#values = arena.array(Float32Array, 2 * capacity * this.#stride);
  }

  fill(rows: Rows, start: number, end: number): void {
    const { operands } = this;
    if ('vectors' in rows) {
      const addresses = new Int32Array(rows.vectors.length);
      let slots = 0;
      const addressOf = (index: number) => (addresses[index] ||= this.#put(rows.vectors[index], slots++));
      for (let pair = start, at = 0; pair < end; pair++) {
        operands[at++] = addressOf(rows.left[pair]);
        operands[at++] = addressOf(rows.right[pair]);
      }
    } else {
      for (let row = start, at = 0; row < end; row++) {
        operands[at++] = this.#put(rows.data.subarray(row * rows.cols, (row + 1) * rows.cols), row - start);
        operands[at++] = 0;
      }
    }
  }

  #put(vector: ArrayLike<number>, slot: number): number {
    this.#values.set(vector, slot * this.#stride);
    return this.#values.byteOffset + slot * this.#stride * 4;
  }
}
