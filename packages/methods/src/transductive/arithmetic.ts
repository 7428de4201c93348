import { type Matrix, matrix, meanOf, rowsOf, similarity, unit, type Vector } from '@fewfold/core/toolkit';
import type { Batch } from './method.js';

/** Each vector less their mean, and of unit length. */
export function centredUnits(vectors: readonly Vector[]): Vector[] {
  const mean = meanOf(vectors);
  return vectors.map((vector) => unit(vector, mean));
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

/** For weights of [way, points], each class's weighted sum of the points. Made once, for many rounds. */
export function mixerOf(points: readonly Vector[]): (weights: Matrix) => Float32Array[] {
  const [count, width] = [points.length, points[0].length];
  const transposed = matrix(width, count);
  for (let point = 0; point < count; point++) {
    const vector = points[point];
    for (let i = 0; i < width; i++) transposed.data[i * count + point] = vector[i];
  }
  const columns = rowsOf(transposed);
  return (weights) => rowsOf(similarity(rowsOf(weights), columns, { distance: 'dot' }));
}

/** For soft labels of [queries, way], each class's mean over its shots and its shares of the queries. */
export function softMeansOf(
  { support: { way, labels }, shots, queries }: Batch,
  queryWeight = 1,
): (shares: Matrix) => Vector[] {
  const mix = mixerOf([...shots, ...queries]);
  return ({ data }) => {
    const weights = matrix(way, shots.length + queries.length);
    rowsOf(weights).forEach((row, label) => {
      let total = 0;
      for (let i = 0; i < row.length; i++) {
        row[i] =
          i < shots.length
            ? Number(labels[i] === label)
            : queryWeight * data[(i - shots.length) * way + label];
        total += row[i];
      }
      for (let i = 0; i < row.length; i++) row[i] /= total;
    });
    return mix(weights);
  };
}

/**
 * Sinkhorn's scaling of exp(logits), until each query's shares sum to 1 and every class has as many queries as any
 * other. That is the assumption of balance.
 */
export function balanced({ rows, cols, data }: Matrix, tolerance = 1e-6): Matrix {
  const plan = new Float64Array(data.length);
  for (let start = 0; start < data.length; start += cols) {
    let top = data[start];
    for (let i = start; i < start + cols; i++) top = Math.max(top, data[i]);
    for (let i = start; i < start + cols; i++) plan[i] = Math.exp(Math.max(data[i] - top, -200));
  }
  const [scales, totals, corrections] = [1, 0, 0].map((value) => new Float64Array(cols).fill(value));
  const inverses = new Float64Array(rows);
  for (let round = 1; ; round++) {
    totals.fill(0);
    for (let row = 0, start = 0; row < rows; row++, start += cols) {
      let sum = 0;
      for (let col = 0; col < cols; col++) sum += plan[start + col] * scales[col];
      const inverse = 1 / sum;
      for (let col = 0; col < cols; col++) totals[col] += plan[start + col] * inverse;
      inverses[row] = inverse;
    }
    let error = 0;
    for (let col = 0; col < cols; col++) {
      corrections[col] = rows / cols / Math.max(totals[col] * scales[col], 1e-30);
      error = Math.max(error, Math.abs(corrections[col] - 1));
    }
    if (round === 1000 || !(error > tolerance)) break;
    for (let col = 0; col < cols; col++) scales[col] *= corrections[col];
  }
  return matrix(rows, cols, (row, col) => plan[row * cols + col] * scales[col] * inverses[row]);
}
