import { scratch, strideOf } from './kernels.js';
import { type Matrix, matrix, requireRows, type Vector } from './matrix.js';
import { hasUnitKeys, isEuclidean, type SimilarityOptions, similaritiesAt } from './metric.js';

export { DISTANCES, type Distance, type SimilarityOptions } from './metric.js';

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
  const [rows, cols] = [queries.length, keys.length];
  const stride = strideOf(keys[0].length);
  const width = stride / 4;
  // Byte offsets of [queries | keys | centre | the queries' addresses | result].
  const [keysAt, centreAt, listAt] = [rows * stride, (rows + cols) * stride, (rows + cols + 1) * stride];
  const outAt = listAt + 4 * rows;
  const { kernels, floats, words } = scratch().reserve(outAt + 4 * rows * cols);
  if (width > keys[0].length) floats.fill(0, 0, listAt / 4);
  for (let row = 0; row < rows; row++) {
    floats.set(queries[row], row * width);
    words[listAt / 4 + row] = row * stride;
  }
  for (let col = 0; col < cols; col++) floats.set(keys[col], (rows + col) * width);

  if (centre) {
    floats.set(centre, centreAt / 4);
    kernels.subtract(0, rows, stride, centreAt);
  }
  if (distance === 'cosine') kernels.normalize(0, rows, stride);
  if (hasUnitKeys(distance)) kernels.normalize(keysAt, cols, stride);
  kernels.compare(listAt, rows, keysAt, cols, stride, isEuclidean(distance), outAt);
  return { rows, cols, data: similaritiesAt(scratch(), outAt, rows * cols, options) };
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
