import fc from 'fast-check';
import { expect, it } from 'vitest';
import { decodeImage } from '../decode/decode.js';
import { type Raster, toGray } from '../decode/raster.js';
import { digest, EXPECTED, fixture } from '../decode/testing.js';
import { type Filter, PRECISION, type Taps, tapsOf } from './filters.js';
import { resize } from './resize.js';

const FILTERS: Filter[] = ['nearest', 'bilinear', 'bicubic', 'lanczos'];

/** The plain version of the kernels: resamples the middle axis of [outer, n, inner]. */
function convolve(input: Uint8Array, outer: number, inner: number, { stride, data }: Taps): Uint8Array {
  const output: number[] = [];
  for (let row = 0; row < input.length; row += input.length / outer) {
    for (let tap = 0; tap < data.length; tap += stride) {
      for (let c = 0; c < inner; c++) {
        let sum = 0;
        for (let k = 0; k < data[tap + 1]; k++)
          sum += input[row + (data[tap] + k) * inner + c] * data[tap + 2 + k];
        output.push(Math.min(255, Math.max(0, Math.round(sum / 2 ** PRECISION))));
      }
    }
  }
  return Uint8Array.from(output);
}

it.each(FILTERS)("%s gives Pillow's bytes, up and down", async (filter) => {
  const rgb = await decodeImage(fixture('rgb.png'));
  const pole: Raster = { width: 5, height: 600, channels: 1, data: rgb.data.slice(0, 3000) };
  for (const [kind, raster] of Object.entries({ rgb, gray: toGray(rgb), pole })) {
    const results = EXPECTED.sizes.map(([width, height]) => resize(raster, width, height, filter).data);
    expect(digest(Buffer.concat(results)), kind).toBe(EXPECTED.resized[`${kind} ${filter}`]);
  }
});

it('equals the plain version at any size, also when the input takes several strips', () => {
  const side = fc.integer({ min: 1, max: 90 });
  const sides = fc.tuple(side, side, side, side);
  const property = fc.property(
    sides,
    fc.constantFrom(1, 3),
    fc.constantFrom(...FILTERS),
    ([fromWidth, fromHeight, width, height], channels, filter) => {
      const data = new Uint8Array(fromWidth * fromHeight * channels).map(
        (_, i) => Math.imul(i * i, 0x9e3779b1) >>> 24,
      );
      const narrow = convolve(data, fromHeight, channels, tapsOf(fromWidth, width, filter));
      const plain = convolve(narrow, 1, width * channels, tapsOf(fromHeight, height, filter));
      const fast = resize({ width: fromWidth, height: fromHeight, channels, data }, width, height, filter);
      expect(digest(fast.data)).toBe(digest(plain));
    },
  );
  fc.assert(property, {
    examples: [
      [[500, 375, 43, 32], 3, 'lanczos'],
      [[500, 375, 43, 32], 1, 'bicubic'],
    ],
  });
});
