import { loadWasm, memo, once } from '@fewfold/core';
import type { Part, Raster, Window } from '../decode/raster.js';
import { type Filter, type Taps, tapsOf } from './filters.js';

/** assembly/index.ts. Every argument is an address or a count. */
interface Kernels {
  readonly memory: WebAssembly.Memory;
  horizontal(...args: number[]): void;
  vertical(...args: number[]): void;
}

type Extent = Pick<Window, 'height' | 'width'>;

/** The input passes through in strips of this many bytes, because WebAssembly's memory never shrinks. */
const STRIP_BYTES = 2 ** 17;
const PAGE_BYTES = 2 ** 16;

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
  const image = raster.within ?? raster;
  const isWhole = window.width === width && window.height === height;
  if (isWhole && width === image.width && height === image.height) return raster;
  if (isVerticalFirst(image, height)) {
    const unchanged = cachedTaps(image.width, image.width, filter);
    const shortened = resample(raster, unchanged, cachedTaps(image.height, height, filter));
    return resize(shortened, width, height, filter, window);
  }
  return resample(raster, ...tapsOfWindow(image, width, height, filter, window));
}

/** The pixels of an image that `resize` draws on for this window. */
export function sourceOfWindow(
  image: Extent,
  width: number,
  height: number,
  filter: Filter,
  window: Window,
): Window {
  if (isVerticalFirst(image, height)) return { top: 0, left: 0, width: image.width, height: image.height };
  const [[left, right], [top, bottom]] = tapsOfWindow(image, width, height, filter, window).map(spanOf);
  return { top, left, height: bottom - top, width: right - left };
}

/** Pillow's one exception. */
function isVerticalFirst(image: Extent, height: number): boolean {
  return image.height > 100 * image.width && height < image.height;
}

function tapsOfWindow(
  image: Extent,
  width: number,
  height: number,
  filter: Filter,
  window: Window,
): [across: Taps, down: Taps] {
  return [
    part(cachedTaps(image.width, width, filter), window.left, window.width),
    part(cachedTaps(image.height, height, filter), window.top, window.height),
  ];
}

function part({ stride, data }: Taps, first: number, count: number): Taps {
  return { stride, data: data.subarray(first * stride, (first + count) * stride) };
}

/** The inputs that some taps draw on, as [first, end). */
function spanOf({ stride, data }: Taps): [number, number] {
  const last = data.length - stride;
  return [data[0], data[last] + data[last + 1]];
}

function resample(raster: Part, across: Taps, down: Taps): Raster {
  const kernels = loadKernels();
  const { channels, within: origin = { top: 0, left: 0 } } = raster;
  const [width, height] = [across, down].map(({ stride, data }) => data.length / stride);
  const [inputRow, outputRow] = [raster.width * channels, width * channels];
  const narrowRow = outputRow + 1;
  const [top, bottom] = spanOf(down);
  const stripRows = 2 * Math.ceil(STRIP_BYTES / inputRow / 2);
  const [acrossAt, downAt, stripAt, narrowAt, outputAt] = allocate(kernels, [
    across.data.byteLength,
    down.data.byteLength,
    stripRows * inputRow,
    (bottom - top + 1) * narrowRow,
    height * outputRow,
  ]);
  const { buffer } = kernels.memory;
  const heap = new Uint8Array(buffer);
  new Int32Array(buffer, acrossAt).set(across.data);
  new Int32Array(buffer, downAt).set(down.data);
  for (let row = top; row < bottom; row += stripRows) {
    const rows = Math.min(stripRows, bottom - row);
    const start = (row - origin.top) * inputRow;
    heap.set(raster.data.subarray(start, start + rows * inputRow), stripAt);
    const target = narrowAt + (row - top) * narrowRow;
    kernels.horizontal(
      stripAt - origin.left * channels, // taps count columns from the image's edge
      target,
      acrossAt,
      4 * across.stride,
      width,
      rows,
      inputRow,
      narrowRow,
      channels,
    );
  }
  kernels.vertical(narrowAt, outputAt, downAt, 4 * down.stride, top, height, narrowRow, outputRow);
  return { width, height, channels, data: heap.slice(outputAt, outputAt + height * outputRow) };
}

/** Aligned addresses for buffers of these sizes, each with the slack that the kernels need. */
function allocate({ memory }: Kernels, sizes: number[]): number[] {
  let end = 0;
  const addresses = sizes.map((size) => {
    const start = end;
    end += Math.ceil(size / 16) * 16 + 32;
    return start;
  });
  if (end > memory.buffer.byteLength) memory.grow(Math.ceil((end - memory.buffer.byteLength) / PAGE_BYTES));
  return addresses;
}

/** The images of a dataset have few sizes, and for a small image the weights cost more than their use. */
function cachedTaps(from: number, to: number, filter: Filter): Taps {
  if (recentTaps.size > 64) recentTaps.clear();
  return memo(recentTaps, `${from} ${to} ${filter}`, () => inHalves(tapsOf(from, to, filter)));
}

/** Rewrites each pair of weights as the kernels read it: both low halves, signed, and then both high ones. */
function inHalves(taps: Taps): Taps {
  const { stride, data } = taps;
  const halves = new Int16Array(data.buffer);
  for (let at = 0; at < data.length; at += 2) {
    if (at % stride === 0) continue;
    const [a, b] = [data[at], data[at + 1]];
    halves[2 * at] = a;
    halves[2 * at + 1] = b;
    halves[2 * at + 2] = (a + 2 ** 15) >> 16;
    halves[2 * at + 3] = (b + 2 ** 15) >> 16;
  }
  return taps;
}
