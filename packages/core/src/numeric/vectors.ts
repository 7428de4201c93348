import type { SupportSet } from '../contracts.js';
import { requireRows, type Vector } from './matrix.js';

export function sumOf(vectors: readonly Vector[]): Float32Array {
  const sum = vectors[0].slice();
  for (let k = 1; k < vectors.length; k++) {
    const vector = vectors[k];
    for (let i = 0; i < sum.length; i++) sum[i] += vector[i];
  }
  return sum;
}

export function meanOf(vectors: readonly Vector[]): Vector {
  if (vectors.length === 1) return vectors[0];
  const mean = sumOf(vectors);
  for (let i = 0; i < mean.length; i++) mean[i] /= vectors.length;
  return mean;
}

/** (v − centre) / max(‖v − centre‖, 1e-12). Without a centre it is PyTorch's `normalize`. */
export function unit(vector: Vector, centre?: Vector): Float32Array {
  const result = vector.slice();
  if (centre) for (let i = 0; i < result.length; i++) result[i] -= centre[i];
  let squares = 0;
  for (let i = 0; i < result.length; i++) squares += result[i] * result[i];
  const scale = 1 / Math.max(Math.sqrt(squares), 1e-12);
  for (let i = 0; i < result.length; i++) result[i] *= scale;
  return result;
}

/** Sorts one item per support image into one list per class. */
export function byClass<T>(items: readonly T[], { labels, way }: Pick<SupportSet, 'labels' | 'way'>): T[][] {
  const classes: T[][] = [];
  for (let label = 0; label < way; label++) classes.push([]);
  for (let i = 0; i < items.length; i++) classes[labels[i]].push(items[i]);
  return classes;
}

/** The prototypes: the mean support embedding of each class. It takes one vector per support image. */
export function classMeans(embeddings: readonly Vector[], support: SupportSet): Vector[] {
  requireRows(embeddings);
  return byClass(embeddings, support).map(meanOf);
}
