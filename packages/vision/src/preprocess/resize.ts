import type { Raster } from '../decode/raster.js';
import { type Filter, PRECISION, type Taps, tapsOf } from './filters.js';

/** Pillow's `Image.resize`, byte for byte. */
export function resize(raster: Raster, width: number, height: number, filter: Filter): Raster {
  if (width === raster.width && height === raster.height) return raster;
  const { channels } = raster;
  const narrow = convolve(raster.data, raster.height, channels, tapsOf(raster.width, width, filter));
  const data = convolve(narrow, 1, width * channels, tapsOf(raster.height, height, filter));
  return { width, height, channels, data };
}

/** Resamples the middle axis of [outer, n, inner]. */
function convolve(
  input: Uint8Array,
  outer: number,
  inner: number,
  { span, starts, counts, weights }: Taps,
): Uint8Array {
  const output = new Uint8Array(outer * starts.length * inner);
  for (let row = 0, to = 0; row < outer; row++) {
    for (let i = 0; i < starts.length; i++) {
      const first = row * (input.length / outer) + starts[i] * inner;
      for (let c = 0; c < inner; c++) {
        let sum = 1 << (PRECISION - 1);
        for (let k = 0; k < counts[i]; k++) sum += input[first + k * inner + c] * weights[i * span + k];
        output[to++] = Math.min(255, Math.max(0, sum >> PRECISION));
      }
    }
  }
  return output;
}
