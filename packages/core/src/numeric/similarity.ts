import { type Heap, scratch, strideOf } from './kernels.js';
import { type Matrix, matrix, requireRows, type Vector } from './matrix.js';

/** `projection` is q · unit(key): a cosine that leaves the query as it is. */
export const DISTANCES = ['squared-euclidean', 'euclidean', 'cosine', 'dot', 'projection'] as const;
export type Distance = (typeof DISTANCES)[number];

export interface SimilarityOptions {
  readonly distance: Distance;
  /** Divides the result. Default 1. */
  readonly temperature?: number;
  /** Subtracted from each query first. */
  readonly centre?: Vector;
}

/** Rows of a symmetric result that are computed together. */
const BAND = 128;

/** [queries, keys] of how alike each pair is. Distances are negated, so higher is always closer. */
export function similarity(
  queries: readonly Vector[],
  keys: readonly Vector[],
  options: SimilarityOptions,
): Matrix {
  requireRows(queries);
  requireRows(keys);
  const { distance, centre } = options;
  if (queries === keys && keys.length > BAND && distance !== 'projection' && !centre)
    return amongThemselves(keys, options);
  const heap = scratch();
  const stride = strideOf(keys[0].length);
  const keysAt = heap.put(queries, 0, stride);
  const centreAt = heap.put(keys, keysAt, stride);
  if (centre) {
    heap.put([centre], centreAt, stride);
    heap.kernels.subtract(0, queries.length, stride, centreAt);
  }
  if (distance === 'cosine') heap.kernels.normalize(0, queries.length, stride, 0);
  const addresses = queries.map((_, row) => row * stride);
  return compareRows(heap, addresses, keysAt, keys.length, stride, options);
}

/** `similarity` of rows that are in a heap, with the queries centred and scaled. What follows the keys is overwritten. */
export function compareRows(
  heap: Heap,
  queries: readonly number[],
  keysAt: number,
  cols: number,
  stride: number,
  { distance, temperature = 1 }: SimilarityOptions,
): Matrix {
  const rows = queries.length;
  const listAt = keysAt + cols * stride;
  const outAt = listAt + 4 * rows;
  const { kernels, floats, words } = heap.reserve(outAt + 4 * rows * cols);
  words.set(queries, listAt / 4);
  if (distance === 'cosine' || distance === 'projection') kernels.normalize(keysAt, cols, stride, keysAt);
  kernels.compare(listAt, rows, keysAt, cols, stride, distance.endsWith('euclidean'), outAt);
  const [start, end] = [outAt / 4, outAt / 4 + rows * cols];
  if (distance === 'euclidean') for (let i = start; i < end; i++) floats[i] = -Math.sqrt(-floats[i]);
  if (temperature !== 1) kernels.divide(outAt, rows * cols, temperature);
  return { rows, cols, data: floats.slice(start, end) };
}

/** The result is symmetric to the last bit, so only the bands on and below its diagonal are computed. */
function amongThemselves(vectors: readonly Vector[], options: SimilarityOptions): Matrix {
  const size = vectors.length;
  const result = matrix(size, size);
  for (let first = 0; first < size; first += BAND) {
    const { rows, cols, data } = similarity(
      vectors.slice(first),
      vectors.slice(first, first + BAND),
      options,
    );
    for (let row = 0; row < rows; row++)
      result.data.set(data.subarray(row * cols, (row + 1) * cols), (first + row) * size + first);
    for (let col = 0; col < cols; col++) {
      const start = (first + col) * size + first;
      for (let row = 0; row < rows; row++) result.data[start + row] = data[row * cols + col];
    }
  }
  return result;
}
