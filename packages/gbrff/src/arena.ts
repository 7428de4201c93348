import { InputError, loadWasm } from '@fewfold/core/toolkit';

/** The exports of ../assembly, where each is described. They take addresses and sizes. */
type Kernels = Record<TileKernel | LossKernel | 'sweep', (...args: number[]) => number>;
type TileKernel = 'loadRow' | 'combine' | 'correlate' | 'fourier' | 'addWaves';
type LossKernel = 'projectionLoss' | 'phaseLoss' | 'reweigh';

/** Rows per tile: see ../assembly/tiles.ts. */
export const TILE = 16;
const PAGE = 65536;
const MOST_PAGES = 65535;

/** The kernels, and float32 arrays of the given lengths in their memory. `at` has each array's address. */
export type Arena<Name extends string> = Record<Name, Float32Array> & {
  readonly kernels: Kernels;
  readonly at: Record<Name, number>;
};

/** Each arena has a memory of its own that never grows, so its arrays stay valid until it is collected. */
export function createArena<Name extends string>(lengths: Record<Name, number>): Arena<Name> {
  const names = Object.keys(lengths) as Name[];
  const at = {} as Record<Name, number>;
  let bytes = PAGE; // the first page holds the kernels' constants
  for (const name of names) {
    at[name] = bytes;
    bytes += roundUp(4 * lengths[name], 64);
  }
  if (bytes > MOST_PAGES * PAGE) {
    throw new InputError(
      `this job needs ${(bytes / 2 ** 30).toFixed(1)} GiB at once, and the limit is 4. ` +
        'Use fewer rows, rounds or frequencies.',
    );
  }
  const memory = new WebAssembly.Memory({ initial: Math.ceil(bytes / PAGE) });
  const kernels = loadWasm<Kernels>(new URL('../dist/kernels.wasm', import.meta.url), memory);
  const arrays = names.map((name) => [name, new Float32Array(memory.buffer, at[name], lengths[name])]);
  return { kernels, at, ...Object.fromEntries(arrays) };
}

export function roundUp(value: number, multiple: number): number {
  return Math.ceil(value / multiple) * multiple;
}
