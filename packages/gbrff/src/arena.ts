import { InputError, loadWasm } from '@fewfold/core/toolkit';

type Kernel = (...addressesAndSizes: number[]) => number;

/** The exports of ../assembly, where each is described. */
type Kernels = Record<
  | 'addWaves'
  | 'combine'
  | 'correlate'
  | 'cosineLoss'
  | 'difference'
  | 'fourier'
  | 'heapStart'
  | 'linearLoss'
  | 'loadTiles'
  | 'phaseLoss'
  | 'reweigh'
  | 'sweep',
  Kernel
>;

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
  const entries = Object.entries<number>(lengths);
  const bytes = entries.reduce((sum, [, length]) => sum + roundUp(4 * length, 64), 0);
  const pages = 1 + Math.ceil(bytes / PAGE); // the first holds the kernels' constants
  if (pages > MOST_PAGES) {
    throw new InputError(
      `this job needs ${(bytes / 2 ** 30).toFixed(1)} GiB at once, and the limit is 4. ` +
        'Use fewer rows, rounds or frequencies.',
    );
  }
  const memory = new WebAssembly.Memory({ initial: pages });
  const kernels = loadWasm<Kernels>(new URL('../dist/kernels.wasm', import.meta.url), memory);
  let address = roundUp(kernels.heapStart(), 64);
  const arrays = entries.map(([name, length]) => {
    const array = new Float32Array(memory.buffer, address, length);
    address += roundUp(4 * length, 64);
    return [name, array] as const;
  });
  const at = Object.fromEntries(arrays.map(([name, { byteOffset }]) => [name, byteOffset]));
  return { kernels, at, ...Object.fromEntries(arrays) } as Arena<Name>;
}

export function roundUp(value: number, multiple: number): number {
  return Math.ceil(value / multiple) * multiple;
}
