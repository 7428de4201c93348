import { readFileSync } from 'node:fs';
import { type Matrix, requireRows, type Vector } from './matrix.js';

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

type Pairwise = (
  queries: number,
  rows: number,
  keys: number,
  cols: number,
  stride: number,
  out: number,
) => void;

interface Kernels {
  readonly memory: WebAssembly.Memory;
  subtract(rows: number, count: number, stride: number, centre: number): void;
  normalize(rows: number, count: number, stride: number): void;
  readonly dots: Pairwise;
  readonly closeness: Pairwise;
}

let kernels: Kernels | undefined;
let heap = new Float32Array(0);

/** [queries, keys] of how alike each pair is. Distances are negated, so higher is always closer. */
export function similarity(
  queries: readonly Vector[],
  keys: readonly Vector[],
  { distance, temperature = 1, centre }: SimilarityOptions,
): Matrix {
  requireRows(queries);
  requireRows(keys);
  const [rows, cols] = [queries.length, keys.length];
  // The kernels step from row to row, so even an empty vector takes up room.
  const width = Math.max(1, Math.ceil(keys[0].length / 8)) * 8;
  const stride = 4 * width;
  // Byte offsets of [queries | keys | centre | result].
  const [keysAt, centreAt, outAt] = [rows * stride, (rows + cols) * stride, (rows + cols + 1) * stride];
  const { subtract, normalize, dots, closeness } = reserve(outAt + 4 * rows * cols);
  if (width > keys[0].length) heap.fill(0, 0, outAt / 4);
  for (let row = 0; row < rows; row++) heap.set(queries[row], row * width);
  for (let col = 0; col < cols; col++) heap.set(keys[col], (rows + col) * width);

  if (centre) {
    heap.set(centre, centreAt / 4);
    subtract(0, rows, stride, centreAt);
  }
  if (distance === 'cosine') normalize(0, rows, stride);
  if (distance === 'cosine' || distance === 'projection') normalize(keysAt, cols, stride);
  const isDistance = distance === 'squared-euclidean' || distance === 'euclidean';
  (isDistance ? closeness : dots)(0, rows, keysAt, cols, stride, outAt);

  const data = heap.slice(outAt / 4, outAt / 4 + rows * cols);
  if (distance === 'euclidean') for (let i = 0; i < data.length; i++) data[i] = -Math.sqrt(-data[i]);
  if (temperature !== 1) for (let i = 0; i < data.length; i++) data[i] /= temperature;
  return { rows, cols, data };
}

function reserve(bytes: number): Kernels {
  if (!kernels) {
    const code = readFileSync(new URL('../../dist/kernels.wasm', import.meta.url));
    kernels = new WebAssembly.Instance(new WebAssembly.Module(code)).exports as unknown as Kernels;
  }
  if (bytes > heap.byteLength) {
    kernels.memory.grow(Math.ceil((bytes - heap.byteLength) / 65536));
    heap = new Float32Array(kernels.memory.buffer);
  }
  return kernels;
}
