import { createRandom, toArrays } from '@fewfold/core';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { linearSvm } from './svm.js';
import { dot, problems, sum } from './testing.js';

function fit(rows: number[][], y: Int8Array, cost: number) {
  const columnOf = (col: number) => Float32Array.from(rows, (row) => row[col]);
  return linearSvm(y, rows[0].length, columnOf)(cost, createRandom(0, 'svm'));
}

/** A lower bound on the SVM's objective: its dual, raised by exact steps on every pair of rows in turn. */
function plainDual(rows: number[][], y: Int8Array, cost: number): number {
  const alphas = rows.map(() => 0);
  let v = rows[0].map(() => 0);
  for (let pass = 0; pass < 12; pass++) {
    for (const i of rows.keys()) {
      for (let j = 0; j < i; j++) {
        // αᵢ += t yᵢ and αⱼ −= t yⱼ keep Σ α y at zero.
        const gap = rows[i].map((value, col) => value - rows[j][col]);
        const limit = (t: number, k: number, sign: number) =>
          sign * (Math.min(cost, Math.max(0, alphas[k] + sign * t)) - alphas[k]);
        const t = limit(limit((y[i] - y[j] - dot(v, gap)) / dot(gap, gap), i, y[i]), j, -y[j]);
        alphas[i] += t * y[i];
        alphas[j] -= t * y[j];
        v = v.map((value, col) => value + t * gap[col]);
      }
    }
  }
  return sum(alphas) - dot(v, v) / 2;
}

it('comes within 2% of the optimum that a plain solver proves', () => {
  fc.assert(
    fc.property(problems, fc.constantFrom(0.01, 0.1, 1), ({ rows, y }, cost) => {
      const points = toArrays(rows).map((row, i) => row.map((value) => 5 + value + y[i] / 4));
      const { weights, intercept } = fit(points, y, cost);
      const hinges = points.map((x, i) => Math.max(0, 1 - y[i] * (dot(weights, x) + intercept)));
      const objective = dot(weights, weights) / 2 + cost * sum(hinges);
      expect(objective).toBeLessThan(1.02 * plainDual(points, y, cost) + 0.02 * cost);
    }),
    { numRuns: 25 },
  );
});

it('does not penalise the intercept', () => {
  const { weights, intercept } = fit([[100], [102], [110], [120]], Int8Array.of(-1, 1, 1, 1), 100);
  expect(weights[0]).toBeCloseTo(1, 1);
  expect(-intercept / weights[0]).toBeCloseTo(101, 1);
});
