import { type Matrix, matrix, rowsOf } from '@fewfold/core';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { extraTrees, randomForest } from './forest.js';
import { binRows, binsOf } from './grid.js';
import { accuracyOf, blobs, settings } from './testing.js';
import { readTrees } from './trees.js';

interface Example {
  readonly bins: Uint8Array;
  readonly label: number;
  readonly times: number;
}

const sizeOf = (examples: readonly Example[]) => examples.reduce((sum, { times }) => sum + times, 0);
const shareOf = (examples: readonly Example[]) =>
  sizeOf(examples.filter(({ label }) => label)) / sizeOf(examples);

function divide(examples: readonly Example[], col: number, cut: number): Example[][] {
  return [examples.filter(({ bins }) => bins[col] < cut), examples.filter(({ bins }) => bins[col] >= cut)];
}

/** Gini impurity after a split, or ∞ where a side is too small. */
function impurityOf(sides: Example[][], minLeaf: number): number {
  if (sides.some((side) => sizeOf(side) < minLeaf)) return Number.POSITIVE_INFINITY;
  return sides.reduce((sum, side) => sum + sizeOf(side) * shareOf(side) * (1 - shareOf(side)), 0);
}

/** The plain version: tries every cut of every column. */
function leastImpurity(examples: readonly Example[], minLeaf: number): number {
  const all = examples.flatMap(({ bins }) =>
    Array.from(bins, (cut, col) => impurityOf(divide(examples, col, cut), minLeaf)),
  );
  return Math.min(...all);
}

/** The kernel's generator, for its bootstrap sample. */
function bootstrap(rows: number, seed: number): number[] {
  const times = new Array<number>(rows).fill(0);
  for (let draw = 1; draw <= rows; draw++) {
    let bits = (seed + Math.imul(draw, 0x9e3779b9)) | 0;
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    times[Math.floor((((bits ^ (bits >>> 16)) >>> 0) * rows) / 2 ** 32)]++;
  }
  return times;
}

describe('growTree', () => {
  it('takes the best split at every node, and stops only where none is allowed or needed', async () => {
    const sizes = [40, 7, 4].map((max) => fc.integer({ min: 1, max }));
    await fc.assert(
      fc.asyncProperty(fc.tuple(...sizes), fc.nat(), async ([rows, cols, minLeaf], seed) => {
        const [data, labels] = blobs(rows, cols, 1, seed);
        data.data.set(data.data.map((value) => Math.round(value * (1 + (seed % 4)))));
        const { arena, grid, table } = binRows(data);
        const nodes = arena.array(Int32Array, 4 * rows);
        const task = arena.record(...table, arena.copy(labels), cols, minLeaf, 0);
        arena.call('growTree', task, seed, nodes, arena.array(Uint8Array, 20000));
        const check = (at: number, examples: readonly Example[]): void => {
          const [word, step] = nodes.subarray(at);
          const isPure = shareOf(examples) % 1 === 0;
          const least = isPure ? Number.POSITIVE_INFINITY : leastImpurity(examples, minLeaf);
          expect(step > 0).toBe(Number.isFinite(least));
          if (step === 0)
            return void expect(Math.abs(word - 255 * shareOf(examples))).toBeLessThanOrEqual(0.5001);
          const sides = divide(examples, word >> 8, word & 255);
          expect(impurityOf(sides, minLeaf)).toBeCloseTo(least, 4);
          for (const [i, side] of sides.entries()) check(at + 2 * (step + i), side);
        };
        const times = bootstrap(rows, seed);
        const all = rowsOf(data).map((row, i) => ({
          bins: binsOf(row, grid),
          label: labels[i],
          times: times[i],
        }));
        check(
          0,
          all.filter((example) => example.times > 0),
        );
      }),
    );
  });
});

describe('the forests', () => {
  const predict = async (learner: typeof randomForest, data: Matrix, labels: Uint8Array) =>
    (
      await learner().load(await learner({ trees: 20, maxFeatures: 1 }).fit(data, labels, settings()), 1)
    ).predict(data);

  it('do not count constant columns among the candidates', async () => {
    const labels = Uint8Array.from({ length: 100 }, (_, row) => row % 2);
    const data = matrix(100, 50, (row, col) => (col === 37 ? labels[row] : 5));
    for (const learner of [randomForest, extraTrees]) {
      expect(await predict(learner, data, labels)).toEqual(Float32Array.from(labels));
    }
  });

  it('give every row to an extra tree, and about 63% of them to a bootstrapped one', async () => {
    const [data, labels] = blobs(1000, 8, 0);
    expect(await predict(extraTrees, data, labels)).toEqual(Float32Array.from(labels));
    const shares = await predict(randomForest, data, labels);
    const agreement = shares.reduce((sum, share, row) => sum + (labels[row] ? share : 1 - share), 0) / 1000;
    expect(agreement).toBeCloseTo(0.632 + 0.368 / 2, 1);
  });

  it('draw new candidate columns at every split', async () => {
    const { trees } = readTrees(await randomForest({ trees: 1 }).fit(...blobs(1000, 30, 0), settings()));
    const splits = trees[0].filter((_, at) => at % 2 === 0 && trees[0][at + 1] > 0);
    expect(new Set(splits.map((word) => word >> 8)).size).toBeGreaterThan(25);
  });

  it('are not blinded by an outlier', async () => {
    const [data, labels] = blobs(1000, 1, 8);
    data.data[3] = 1e12;
    expect(accuracyOf(await predict(randomForest, data, labels), labels)).toBeGreaterThan(0.99);
  });
});
