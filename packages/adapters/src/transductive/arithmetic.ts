import { type Matrix, matrix, meanOf, rowsOf, similarity, unit, type Vector } from '@fewfold/core/toolkit';
import type { Batch } from './method.js';

/** Each vector less their mean, and of unit length. */
export function centredUnits(vectors: readonly Vector[]): Vector[] {
  const mean = meanOf(vectors);
  return vectors.map((vector) => unit(vector, mean));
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
export function softMeansOf({
  support: { way, labels },
  shots,
  queries,
}: Batch): (shares: Matrix) => Vector[] {
  const mix = mixerOf([...shots, ...queries]);
  return ({ data }) => {
    const weights = matrix(way, shots.length + queries.length);
    rowsOf(weights).forEach((row, label) => {
      let total = 0;
      for (let i = 0; i < row.length; i++) {
        row[i] = i < shots.length ? Number(labels[i] === label) : data[(i - shots.length) * way + label];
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
  const [scales, totals] = [new Float64Array(cols).fill(1), new Float64Array(cols)];
  const shares = matrix(rows, cols);
  for (let round = 0, error = 1; round < 1000 && error > tolerance; round++) {
    totals.fill(0);
    for (let start = 0; start < data.length; start += cols) {
      let sum = 0;
      for (let col = 0; col < cols; col++) sum += plan[start + col] * scales[col];
      for (let col = 0; col < cols; col++) {
        shares.data[start + col] = (plan[start + col] * scales[col]) / sum;
        totals[col] += shares.data[start + col];
      }
    }
    error = 0;
    for (let col = 0; col < cols; col++) {
      const correction = rows / cols / Math.max(totals[col], 1e-30);
      scales[col] *= correction;
      error = Math.max(error, Math.abs(correction - 1));
    }
  }
  return shares;
}
