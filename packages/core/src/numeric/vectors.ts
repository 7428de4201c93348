import type { SupportSet } from '../contracts.js';
import { scratch, strideOf } from './kernels.js';
import { requireRows, type Vector } from './matrix.js';

export function sumOf(vectors: readonly Vector[]): Float32Array {
  return sumOver(vectors, 1);
}

export function meanOf(vectors: readonly Vector[]): Vector {
  return vectors.length === 1 ? vectors[0] : sumOver(vectors, vectors.length);
}

function sumOver(vectors: readonly Vector[], divisor: number): Float32Array {
  const { length } = vectors[0];
  const stride = strideOf(length);
  const { kernels, floats } = scratch().reserve(2 * stride);
  floats.set(vectors[0]);
  for (let k = 1; k < vectors.length; k++) {
    floats.set(first(length, vectors[k]), stride / 4);
    kernels.add(0, stride, length);
  }
  if (divisor !== 1) kernels.divide(0, length, divisor);
  return floats.slice(0, length);
}

/** (v − centre) / max(‖v − centre‖, 1e-12). Without a centre it is PyTorch's `normalize`. */
export function unit(vector: Vector, centre?: Vector): Float32Array {
  const { length } = vector;
  const stride = strideOf(length);
  const { kernels, floats } = scratch().reserve(2 * stride);
  floats.set(vector);
  if (centre) {
    floats.set(first(length, centre), stride / 4);
    kernels.subtract(0, 1, stride, stride);
  }
  kernels.toUnit(0, length);
  return floats.slice(0, length);
}

/** A short vector would be made up with whatever the kernels' memory last held. */
function first(count: number, vector: Vector): Vector {
  if (vector.length < count)
    throw new RangeError(`a vector has ${vector.length} values, and ${count} are needed.`);
  return vector.length > count ? vector.subarray(0, count) : vector;
}

/** Sorts one item per support image into one list per class. */
export function byClass<T>(items: readonly T[], { labels, way }: Pick<SupportSet, 'labels' | 'way'>): T[][] {
  const classes: T[][] = [];
  for (let label = 0; label < way; label++) classes.push([]);
  for (let i = 0; i < items.length; i++) classes[labels[i]].push(items[i]);
  return classes;
}

/** The prototypes: the mean support embedding of each class. It takes one vector per support image. */
export function classMeans(
  embeddings: readonly Vector[],
  support: Pick<SupportSet, 'labels' | 'way'>,
): Vector[] {
  requireRows(embeddings);
  return byClass(embeddings, support).map(meanOf);
}
