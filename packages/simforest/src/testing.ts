import {
  createRandom,
  type FitSettings,
  type Matrix,
  matrix,
  type PairList,
  silentReporter,
} from '@fewfold/core';

export function settings(seed = 0, threads = 1): FitSettings {
  return { ...silentReporter, seed, threads };
}

/** Gaussian rows, where class 1 is shifted by `gap` in the first three columns. */
export function blobs(rows: number, cols: number, gap: number, seed = 0): [Matrix, Uint8Array] {
  const random = createRandom(seed, 'blobs');
  const labels = Uint8Array.from({ length: rows }, () => random.int(2));
  return [matrix(rows, cols, (row, col) => random.normal() + (col < 3 ? gap * labels[row] : 0)), labels];
}

export function randomPairs(count: number, cols: number, seed = 0): PairList {
  const random = createRandom(seed, 'pairs');
  const vectors = Array.from({ length: 60 }, () =>
    Float32Array.from({ length: cols }, () => random.normal()),
  );
  const side = () => Int32Array.from({ length: count }, () => random.int(vectors.length));
  return { vectors, left: side(), right: side() };
}

export function accuracyOf(probabilities: Float32Array, labels: Uint8Array): number {
  return labels.filter((label, row) => Number(probabilities[row] > 0.5) === label).length / labels.length;
}
