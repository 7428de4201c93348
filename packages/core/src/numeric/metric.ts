import type { Heap } from './kernels.js';
import type { Vector } from './matrix.js';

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

export function isEuclidean(distance: Distance): boolean {
  return distance === 'squared-euclidean' || distance === 'euclidean';
}

export function hasUnitKeys(distance: Distance): boolean {
  return distance === 'cosine' || distance === 'projection';
}

/** The similarities that follow from `count` of the kernel's sums, which start at the byte `at`. */
export function similaritiesAt(
  { kernels, floats }: Heap,
  at: number,
  count: number,
  { distance, temperature = 1 }: SimilarityOptions,
): Float32Array {
  const [start, end] = [at / 4, at / 4 + count];
  if (distance === 'euclidean') for (let i = start; i < end; i++) floats[i] = -Math.sqrt(-floats[i]);
  if (temperature !== 1) kernels.divide(at, count, temperature);
  return floats.slice(start, end);
}
