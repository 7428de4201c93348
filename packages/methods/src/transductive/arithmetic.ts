import {
  type Matrix,
  matrix,
  meanOf,
  rowsOf,
  type SupportSet,
  softmaxRows,
  unit,
  type Vector,
} from '@fewfold/core/toolkit';
import { columnsOf, product } from '../products.js';
import type { Batch } from './method.js';

/** Each vector less their mean, and of unit length. */
export function centredUnits(vectors: readonly Vector[]): Vector[] {
  const mean = meanOf(vectors);
  return vectors.map((vector) => unit(vector, mean));
}

/** For weights of [way, points], each class's weighted sum of the points. Made once, for many rounds. */
export function mixerOf(points: readonly Vector[]): (weights: Matrix) => Float32Array[] {
  const columns = columnsOf(points);
  return (weights) => rowsOf(product(rowsOf(weights), columns));
}

/** For soft labels of [queries, way], the [way, points] weights of each class's mean over its shots and its shares of the queries. */
function mixturesOf({ way, labels }: SupportSet, { rows, data }: Matrix, queryWeight = 1): Matrix {
  const weights = matrix(way, labels.length + rows);
  rowsOf(weights).forEach((row, label) => {
    let total = 0;
    for (let i = 0; i < row.length; i++) {
      row[i] =
        i < labels.length
          ? Number(labels[i] === label)
          : queryWeight * data[(i - labels.length) * way + label];
      total += row[i];
    }
    for (let i = 0; i < row.length; i++) row[i] /= total;
  });
  return weights;
}

/** Those means themselves. */
export function softMeansOf(
  { support, shots, queries }: Batch,
  queryWeight = 1,
): (shares: Matrix) => Vector[] {
  const mix = mixerOf([...shots, ...queries]);
  return (shares) => mix(mixturesOf(support, shares, queryWeight));
}

/** The last logits of soft k-means. `logitsOf` compares the queries with centres that are mixtures of the points. */
export function softKMeans(
  support: SupportSet,
  queries: number,
  rounds: number,
  logitsOf: (mixtures: Matrix) => Matrix,
  sharesOf = softmaxRows,
): Matrix {
  let logits = logitsOf(mixturesOf(support, matrix(queries, support.way)));
  for (let round = 0; round < rounds; round++) logits = logitsOf(mixturesOf(support, sharesOf(logits)));
  return logits;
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
