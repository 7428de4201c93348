import { type Matrix, matrix, type Vector } from '../numeric/matrix.js';
import { chunks } from '../system/workers.js';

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

/** Queries, each to be compared with every one of some class means. */
export interface Cross {
  readonly queries: readonly Vector[];
  readonly means: readonly Vector[];
}

/** Every (query, mean) of each cross in turn, in row-major order. */
export function crossPairs(crosses: readonly Cross[]): PairList {
  const count = crosses.reduce((sum, { queries, means }) => sum + queries.length * means.length, 0);
  const [left, right] = [new Int32Array(count), new Int32Array(count)];
  const vectors: Vector[] = [];
  let pair = 0;
  for (const { queries, means } of crosses) {
    const firstMean = vectors.length;
    for (const mean of means) vectors.push(mean);
    for (const query of queries) {
      for (let mean = 0; mean < means.length; mean++, pair++) {
        left[pair] = vectors.length;
        right[pair] = firstMean + mean;
      }
      vectors.push(query);
    }
  }
  return { vectors, left, right };
}

/** Regroups crosses into batches of at most `size` pairs, or of one query where that has more. Keeps the order. */
export function batchesOf(crosses: readonly Cross[], size: number): Cross[][] {
  const howManyFit = (pairs: number) => Math.max(1, Math.floor(size / pairs));
  const pieces = crosses.flatMap(({ queries, means }) =>
    chunks(queries, howManyFit(means.length)).map((some) => ({ queries: some, means })),
  );
  const largest = pieces.reduce(
    (most, { queries, means }) => Math.max(most, queries.length * means.length),
    1,
  );
  return chunks(pieces, howManyFit(largest));
}
