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

/** From the kernel's sums to similarities, in place. */
export function finished(sums: Float32Array, { distance, temperature = 1 }: SimilarityOptions): Float32Array {
  if (distance === 'euclidean') for (let i = 0; i < sums.length; i++) sums[i] = -Math.sqrt(-sums[i]);
  if (temperature !== 1) for (let i = 0; i < sums.length; i++) sums[i] /= temperature;
  return sums;
}
