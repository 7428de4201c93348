import { matrix, rowsOf } from '@fewfold/core';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { adaboost, stumpFinder } from './adaboost.js';
import { binRows, binsOf } from './grid.js';
import { blobs, settings } from './testing.js';

it('finds the stump that a search of all stumps finds', async () => {
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: 1, max: 30 }), fc.integer({ min: 1, max: 9 }), async (rows, cols) => {
      const [data] = blobs(rows, cols, 0, rows);
      const binned = binRows(data);
      const weights = binned.arena.array(Float64Array, rows);
      weights.set(blobs(rows, 1, 0, cols)[0].data);
      const plain = rowsOf(data).map((row) => binsOf(row, binned.grid));
      const edgeOf = (col: number, cut: number) =>
        weights.reduce((sum, weight, row) => sum + (plain[row][col] >= cut ? weight : -weight), 0);
      const edges = plain.flatMap((bins) => Array.from(bins, (cut, col) => Math.abs(edgeOf(col, cut))));
      const { col, cut, edge } = await stumpFinder(binned, weights, 1)();
      expect(edge).toBeCloseTo(edgeOf(col, cut), 9);
      expect(Math.abs(edge)).toBeCloseTo(Math.max(...edges), 9);
    }),
  );
});

it('votes with the log-odds of each stump, after moving half of the weight to the errors', async () => {
  // The first stump, x ≥ 1, errs on one row of six: odds of 5. That row then weighs 0.5 and the others 0.1 each.
  // The second, x < 4, errs on the first two rows: odds of 4.
  const data = matrix(6, 1, (row) => [0, 0, 1, 2, 3, 4][row]);
  const learner = adaboost({ trees: 2 });
  const model = await learner.fit(data, Uint8Array.of(0, 0, 1, 1, 1, 0), settings());
  const odds = Array.from(await (await learner.load(model, 1)).predict(data), (share) => share / (1 - share));
  expect(odds).toEqual([4 / 5, 4 / 5, 20, 20, 20, 5 / 4].map((value) => expect.closeTo(value, 1)));
});
