import { loadWasm, memo, once } from '@fewfold/core';
import type { Extent, Part, Raster, Window } from '../decode/raster.js';
import { type Filter, type Taps, tapsOf } from './filters.js';

/** assembly/index.ts. Every argument is an address or a count. */
interface Kernels {
  readonly memory: WebAssembly.Memory;
  resampleRows(...args: number[]): void;
}

/** The input passes through in strips of this many bytes, because WebAssembly's memory never shrinks. */
const STRIP_BYTES = 2 ** 17;
const PAGE_BYTES = 2 ** 16;
const SPARE_BYTES = 16;

const loadKernels = once(() => loadWasm<Kernels>(new URL('../../dist/kernels.wasm', import.meta.url)));
const recentTaps = new Map<string, Taps>();

/**
 * `Image.resize` of Pillow 12, byte for byte: a horizontal pass, rounded to 8 bits, then a vertical one. Only the
 * part of the result within `window` is computed, and `raster` need hold no more than `sourceOfWindow`.
 */
export function resize(
  raster: Part,
  width: number,
  height: number,
  filter: Filter,
  window: Window = { top: 0, left: 0, width, height },
): Raster {
  const image = raster.within ?? { top: 0, left: 0, width: raster.width, height: raster.height };
  const isWhole = window.width === width && window.height === height;
  if (isWhole && width === image.width && height === image.height) return raster;
  if (isVerticalFirst(image, height) && width !== image.width) {
    const shortened = resize(raster, image.width, height, filter);
    return resize(shortened, width, height, filter, window);
  }
  const [across, down] = tapsOfWindow(image, { width, height }, filter, window);
  const [top, bottom] = spanOf(down);
  const data = raster.data.subarray((top - image.top) * raster.width * raster.channels);
  const rows = { ...raster, height: bottom - top, data };
  const columns = resampleRows(rows, across, image.left);
  return resampleRows(columns, down, top);
}

/** The pixels of an image that `resize` draws on for this window. */
export function sourceOfWindow(image: Extent, resized: Extent, filter: Filter, window: Window): Window {
  if (isVerticalFirst(image, resized.height)) return { top: 0, left: 0, ...image };
  const [across, down] = tapsOfWindow(image, resized, filter, window);
  const [left, right] = spanOf(across);
  const [top, bottom] = spanOf(down);
  return { top, left, height: bottom - top, width: right - left };
}

/** Pillow's one exception. */
function isVerticalFirst(image: Extent, height: number): boolean {
  return image.height > 100 * image.width && height < image.height;
}

/** Across, and down. */
function tapsOfWindow(image: Extent, resized: Extent, filter: Filter, window: Window): Taps[] {
  // The images of a dataset have few sizes, and for a small image the weights cost more than their use.
  if (recentTaps.size > 64) recentTaps.clear();
  const along = (from: number, to: number, first: number, count: number): Taps => {
    const key = `${from} ${to} ${filter}`;
    const { stride, data } = memo(recentTaps, key, () => tapsOf(from, to, filter));
    return { stride, data: data.subarray(first * stride, (first + count) * stride) };
  };
  return [
    along(image.width, resized.width, window.left, window.width),
    along(image.height, resized.height, window.top, window.height),
  ];
}

/** The inputs that some taps draw on, as [first, end). */
function spanOf({ stride, data }: Taps): [number, number] {
  const last = data.length - stride;
  return [data[0], data[last] + data[last + 1]];
}

/**
 * The result is transposed, so a second call does the other axis and turns the image back. `left` is the number by
 * which the taps know the raster's first column.
 */
function resampleRows(raster: Raster, taps: Taps, left: number): Raster {
  const { width, height, channels, data } = raster;
  const { memory, resampleRows: kernel } = loadKernels();
  const count = taps.data.length / taps.stride;
  const inputRow = width * channels;
  const outputRow = height * channels;
  const paddedRow = outputRow + SPARE_BYTES;
  const stripRows = 4 * Math.ceil(STRIP_BYTES / inputRow / 4);
  // The memory holds the taps, a strip and the output, in that order.
  const stripAt = taps.data.byteLength;
  const outputAt = stripAt + stripRows * inputRow;
  const lacking = outputAt + count * paddedRow - memory.buffer.byteLength;
  if (lacking > 0) memory.grow(Math.ceil(lacking / PAGE_BYTES));
  new Int32Array(memory.buffer).set(taps.data);
  const heap = new Uint8Array(memory.buffer);
  for (let row = 0; row < height; row += stripRows) {
    const rows = Math.min(stripRows, height - row);
    heap.set(data.subarray(row * inputRow, (row + rows) * inputRow), stripAt);
    const from = stripAt - left * channels;
    const to = outputAt + row * channels;
    kernel(from, inputRow, rows, to, paddedRow, 4 * taps.stride, count, channels);
  }
  // The spare bytes are closed up.
  for (let x = 1; x < count; x++) {
    const start = outputAt + x * paddedRow;
    heap.copyWithin(outputAt + x * outputRow, start, start + outputRow);
  }
  const output = heap.slice(outputAt, outputAt + count * outputRow);
  return { width: height, height: count, channels, data: output };
}
