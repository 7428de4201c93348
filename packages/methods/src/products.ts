import { type Matrix, matrix, meanOf, rowsOf, similarity, unit, type Vector } from '@fewfold/core/toolkit';

/** [left, right] of dot products. */
export function product(left: readonly Vector[], right: readonly Vector[]): Matrix {
  return similarity(left, right, { distance: 'dot' });
}

export function columnsOf(rows: readonly Vector[]): Vector[] {
  const columns = matrix(rows[0].length, rows.length);
  for (let row = 0; row < rows.length; row++) {
    const values = rows[row];
    for (let col = 0; col < values.length; col++) columns.data[col * rows.length + row] = values[col];
  }
  return rowsOf(columns);
}

export function dot(a: Vector, b: Vector): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

export function minus(a: Vector, b: Vector): Vector {
  const result = new Float32Array(a.length);
  for (let i = 0; i < result.length; i++) result[i] = a[i] - b[i];
  return result;
}

/** The mean of the vectors, each at unit length. */
export function meanDirection(vectors: readonly Vector[]): Vector {
  return meanOf(vectors.map((vector) => unit(vector)));
}

/** Σ weight · vector. Four vectors go at a time, because storing a sum costs more than adding to it. */
export function weightedSum(vectors: readonly Vector[], weights: readonly number[]): Float32Array {
  const sum = new Float32Array(vectors[0].length);
  for (let k = 0; k < vectors.length; k += 4) {
    const [a, b = a, c = a, d = a] = vectors.slice(k, k + 4);
    const [wa, wb = 0, wc = 0, wd = 0] = weights.slice(k, k + 4);
    for (let i = 0; i < sum.length; i++) sum[i] += wa * a[i] + wb * b[i] + (wc * c[i] + wd * d[i]);
  }
  return sum;
}
