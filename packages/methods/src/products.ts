import { type Matrix, matrix, rowsOf, similarity, type Vector } from '@fewfold/core/toolkit';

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
