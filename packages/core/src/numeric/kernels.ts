import { once } from '../system/memo.js';
import { loadWasm } from '../system/wasm.js';
import type { Vector } from './matrix.js';

/** The files of assembly/ have their meanings and their parameters. Places are in bytes. */
type Kernels = { readonly memory: WebAssembly.Memory } & Record<
  'add' | 'divide' | 'toUnit' | 'subtract' | 'normalize' | 'average' | 'compare' | 'weigh' | 'addMoments',
  (...parameters: (number | boolean)[]) => void
>;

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
