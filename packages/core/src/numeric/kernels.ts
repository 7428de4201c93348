import { once } from '../system/memo.js';
import { loadWasm } from '../system/wasm.js';
import type { Vector } from './matrix.js';

/** The files of assembly/ have their meanings. Places are in bytes. */
interface Kernels {
  readonly memory: WebAssembly.Memory;
  add(values: number, others: number, count: number): void;
  divide(values: number, count: number, divisor: number): void;
  toUnit(values: number, count: number): void;
  subtract(rows: number, count: number, stride: number, centre: number): void;
  normalize(rows: number, count: number, stride: number, out: number): void;
  average(addresses: number, count: number, stride: number, out: number): void;
  compare(
    queries: number,
    rows: number,
    keys: number,
    cols: number,
    stride: number,
    isDistance: boolean,
    out: number,
  ): void;
  weigh(margins: number, pairs: number, members: number, weights: number, out: number): void;
  addMoments(
    margins: number,
    queries: number,
    way: number,
    members: number,
    shares: number,
    mean: number,
    gradient: number,
    hessian: number,
  ): void;
}

const PAGE = 65536;
/** A kernel may touch this many bytes past its last value. */
const OVERRUN = 16;

/** The kernels, with a memory of their own. */
export class Heap {
  readonly kernels = loadWasm<Kernels>(new URL('../../dist/kernels.wasm', import.meta.url));
  floats = new Float32Array(0);
  words = new Uint32Array(0);

  /** Keeps the content, but `floats` and `words` may be new views. */
  reserve(bytes: number): this {
    const { memory } = this.kernels;
    const missing = bytes + OVERRUN - this.floats.byteLength;
    if (missing > 0) {
      memory.grow(Math.ceil(missing / PAGE));
      [this.floats, this.words] = [new Float32Array(memory.buffer), new Uint32Array(memory.buffer)];
    }
    return this;
  }

  /** Writes vectors of one length as padded rows, from the byte `at`. It returns where they end. */
  put(vectors: readonly Vector[], at: number, stride: number): number {
    const end = at + vectors.length * stride;
    const { floats } = this.reserve(end);
    if (vectors[0]?.length < stride / 4) floats.fill(0, at / 4, end / 4);
    for (let row = 0; row < vectors.length; row++) floats.set(vectors[row], (at + row * stride) / 4);
    return end;
  }
}

/** For work that is over when its function returns. */
export const scratch: () => Heap = once(() => new Heap());

/** The bytes of a padded row. The kernels step from row to row, so even an empty vector takes up room. */
export function strideOf(width: number): number {
  return Math.max(1, Math.ceil(width / 8)) * 32;
}
