import { readFileSync } from 'node:fs';
import { memo, once } from '@fewfold/core';
import type { Raster } from '../decode/raster.js';
import { type Filter, type Taps, tapsOf } from './filters.js';

/** assembly/index.ts. Every argument is an address or a count. */
interface Kernels {
  readonly memory: WebAssembly.Memory;
  horizontal(...args: number[]): void;
  vertical(...args: number[]): void;
}

/** The input passes through in strips of this many bytes, because WebAssembly's memory never shrinks. */
const STRIP_BYTES = 2 ** 17;
const PAGE_BYTES = 2 ** 16;

const loadKernels = once(() => {
  const code = readFileSync(new URL('../../dist/kernels.wasm', import.meta.url));
  return new WebAssembly.Instance(new WebAssembly.Module(code)).exports as unknown as Kernels;
});
const recentTaps = new Map<string, Taps>();

/** `Image.resize` of Pillow 12, byte for byte: a horizontal pass, rounded to 8 bits, then a vertical one. */
export function resize(raster: Raster, width: number, height: number, filter: Filter): Raster {
  if (width === raster.width && height === raster.height) return raster;
  const verticalFirst = raster.height > 100 * raster.width && height < raster.height; // Pillow's one exception
  return resample(
    verticalFirst ? resample(raster, raster.width, height, filter) : raster,
    width,
    height,
    filter,
  );
}

function resample(raster: Raster, width: number, height: number, filter: Filter): Raster {
  const kernels = loadKernels();
  const { channels } = raster;
  const [across, down] = [cachedTaps(raster.width, width, filter), cachedTaps(raster.height, height, filter)];
  const [inputRow, outputRow] = [raster.width * channels, width * channels];
  const stripRows = Math.ceil(STRIP_BYTES / inputRow);
  const [acrossAt, downAt, stripAt, narrowAt, outputAt] = allocate(kernels, [
    across.data.byteLength,
    down.data.byteLength,
    stripRows * inputRow,
    raster.height * outputRow,
    height * outputRow,
  ]);
  const { buffer } = kernels.memory;
  const heap = new Uint8Array(buffer);
  new Int32Array(buffer, acrossAt).set(across.data);
  new Int32Array(buffer, downAt).set(down.data);
  for (let row = 0; row < raster.height; row += stripRows) {
    const rows = Math.min(stripRows, raster.height - row);
    heap.set(raster.data.subarray(row * inputRow, (row + rows) * inputRow), stripAt);
    const target = narrowAt + row * outputRow;
    kernels.horizontal(stripAt, target, acrossAt, 4 * across.stride, rows, raster.width, width, channels);
  }
  kernels.vertical(narrowAt, outputAt, downAt, 4 * down.stride, height, outputRow);
  return { width, height, channels, data: heap.slice(outputAt, outputAt + height * outputRow) };
}

/** Aligned addresses for buffers of these sizes, each with the slack that the kernels need. */
function allocate({ memory }: Kernels, sizes: number[]): number[] {
  let end = 0;
  const addresses = sizes.map((size) => {
    const start = end;
    end += Math.ceil(size / 16) * 16 + 16;
    return start;
  });
  if (end > memory.buffer.byteLength) memory.grow(Math.ceil((end - memory.buffer.byteLength) / PAGE_BYTES));
  return addresses;
}

/** The images of a dataset have few sizes, and for a small image the weights cost more than their use. */
function cachedTaps(from: number, to: number, filter: Filter): Taps {
  if (recentTaps.size > 64) recentTaps.clear();
  return memo(recentTaps, `${from} ${to} ${filter}`, () => tapsOf(from, to, filter));
}
