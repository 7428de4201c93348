import { type Matrix, matrix, type Vector } from './matrix.js';

/** Pair i is `vectors[left[i]]` and `vectors[right[i]]`. A vector that is in many pairs is held once. */
export interface PairList {
  readonly vectors: readonly Vector[];
  readonly left: Int32Array;
  readonly right: Int32Array;
}

/** One row |a − b| for each pair. */
export function differences({ vectors, left, right }: PairList): Matrix {
  const result = matrix(left.length, vectors[0]?.length ?? 0);
  const { cols, data } = result;
  for (let pair = 0; pair < left.length; pair++) {
    const a = vectors[left[pair]];
    const b = vectors[right[pair]];
    for (let i = 0, at = pair * cols; i < cols; i++) data[at + i] = Math.abs(a[i] - b[i]);
  }
  return result;
}

/** Within each group, every vector of the first list against every vector of the second, in row-major order. */
export function crossPairs(groups: readonly (readonly [readonly Vector[], readonly Vector[]])[]): PairList {
  const count = groups.reduce((sum, [rows, cols]) => sum + rows.length * cols.length, 0);
  const [left, right] = [new Int32Array(count), new Int32Array(count)];
  const vectors: Vector[] = [];
  let pair = 0;
  for (const [rows, cols] of groups) {
    const first = vectors.length;
    for (const col of cols) vectors.push(col);
    for (const row of rows) {
      for (let col = 0; col < cols.length; col++, pair++) {
        left[pair] = vectors.length;
        right[pair] = first + col;
      }
      vectors.push(row);
    }
  }
  return { vectors, left, right };
}
