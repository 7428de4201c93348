import { rowsOf } from '@fewfold/core';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { binRows, binsOf } from './grid.js';
import { blobs } from './testing.js';

it('bins as the plain version does, between the quantiles that a sort finds', () => {
  fc.assert(
    fc.property(fc.integer({ min: 2, max: 1200 }), fc.integer({ min: 1, max: 140 }), (rows, cols) => {
      const [data] = blobs(rows, cols, 0, rows);
      const { grid, columns, stride } = binRows(data);
      const plain = rowsOf(data).map((row) => binsOf(row, grid));
      expect(plain.every((bins, row) => bins.every((bin, col) => bin === columns[col * stride + row]))).toBe(
        true,
      );
      const last = Float32Array.from(rowsOf(data), (row) => row[cols - 1]).sort();
      const outside = Math.ceil(rows / (2 * grid.bins)) - 1;
      expect(grid.lows[cols - 1]).toBe(last[outside]);
      expect(grid.scales[cols - 1]).toBe(
        Math.fround((grid.bins - 1) / (last[rows - 1 - outside] - last[outside])),
      );
    }),
    { numRuns: 20 },
  );
});

it.each([
  [9, 256],
  [256, 64],
  [512, 32],
  [1600, 16],
])('cuts each of %i columns into %i bins', (cols, bins) => {
  expect(binRows(blobs(4, cols, 0)[0]).grid.bins).toBe(bins);
});
