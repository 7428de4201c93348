import { createRandom, differences, InputError, type Matrix, matrix, rowsOf } from '@fewfold/core';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { randomForest } from './forest.js';
import { blobs, randomPairs, settings } from './testing.js';
import { loadTrees } from './tree-classifier.js';
import { probabilityOf, readTrees, saveTrees, sumLeaves, type Trees } from './trees.js';

function walk(model: Trees, rows: Matrix): Float32Array {
  return Float32Array.from(rowsOf(rows), (row) => probabilityOf(model, sumLeaves(model, row)));
}

/** Trees of any shape, with leaves drawn from `leaves`. */
function randomTrees(cols: number, bins: number, leaves: number[], seed: number): Trees {
  const random = createRandom(seed, 'trees');
  const tree = () => {
    const nodes: number[] = [];
    for (let node = 0, count = 1; node < count; node++) {
      if (count < 200 && random.next() < 0.65) {
        nodes.push((random.int(cols) << 8) | (1 + random.int(bins - 1)), count - node);
        count += 2;
      } else nodes.push(leaves[random.int(leaves.length)], 0);
    }
    return Int32Array.from(nodes);
  };
  const lows = Float32Array.from({ length: cols }, () => random.next() - 0.5);
  const grid = { bins, lows, scales: lows.map(() => bins * random.next()) };
  return { grid, trees: Array.from({ length: 7 }, tree), divisor: 1, link: 'identity' };
}

describe('the circuit', () => {
  it('equals a walk down the trees, on rows and on pairs', async () => {
    const leaves = fc.array(fc.integer({ min: -999, max: 999 }), { minLength: 1, maxLength: 5 });
    const sizes = [fc.integer({ min: 1, max: 40 }), fc.integer({ min: 0, max: 1100 })] as const;
    await fc.assert(
      fc.asyncProperty(
        ...sizes,
        fc.constantFrom(16, 32, 256),
        leaves,
        fc.nat(),
        async (cols, count, bins, values, seed) => {
          const model = randomTrees(cols, bins, values, seed);
          const classifier = await loadTrees(saveTrees(model), 1);
          const pairs = randomPairs(count, cols, seed);
          const [rows] = blobs(count, cols, 0, seed);
          expect(await classifier.predict(rows)).toEqual(walk(model, rows));
          expect(await classifier.predictPairs?.(pairs)).toEqual(walk(model, differences(pairs)));
        },
      ),
    );
  });

  it('agrees with the walk on halves, huge values and values that are not finite', async () => {
    const model = randomTrees(3, 16, [0, 1, 7], 1);
    model.grid.lows.fill(0);
    model.grid.scales.fill(1);
    const odd = [0.5, 1.5, 2.5, -0, 3e38, -3e38, 2 ** 23, -(2 ** 24), Infinity, -Infinity, Number.NaN];
    const rows = matrix(odd.length ** 2, 3, (row, col) => odd[Math.floor(row / (1 + 5 * col)) % odd.length]);
    expect(await (await loadTrees(saveTrees(model), 1)).predict(rows)).toEqual(walk(model, rows));
  });

  it('gives overlapping calls on two threads their own answers', async () => {
    const bytes = await randomForest({ trees: 10 }).fit(...blobs(300, 20, 1), settings());
    const classifier = await loadTrees(bytes, 2);
    const batches = [5000, 4500, 100].map((count) => randomPairs(count, 20, count));
    expect(await Promise.all(batches.map((pairs) => classifier.predictPairs?.(pairs)))).toEqual(
      batches.map((pairs) => walk(readTrees(bytes), differences(pairs))),
    );
  });
});

it('refuses a tree whose child is outside it', async () => {
  const damaged = { ...randomTrees(3, 16, [0], 0), trees: [Int32Array.of(1, 2, 0, 0, 0, 0)] };
  await expect(loadTrees(saveTrees(damaged), 1)).rejects.toThrow(InputError);
});
