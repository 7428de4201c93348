import { readFileSync } from 'node:fs';
import { rowsOf, similarity, type Vector } from '@fewfold/core';

/** The rows that end a file of float32 values, which may be an .npy file. */
export function readRows(path: string, rows: number, cols: number): Vector[] {
  const bytes = new Uint8Array(readFileSync(path).subarray(-4 * rows * cols));
  return rowsOf({ rows, cols, data: new Float32Array(bytes.buffer) });
}

/** The mean cosine of each row to its counterpart. */
export function agreement(a: readonly Vector[], b: readonly Vector[]): number {
  const cosines = a.map((row, i) => similarity([row], [b[i]], { distance: 'cosine' }).data[0]);
  return cosines.reduce((sum, cosine) => sum + cosine) / cosines.length;
}
