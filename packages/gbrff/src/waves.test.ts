import { rowsOf, stack } from '@fewfold/core';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { fitScaler } from './scaler.js';
import { expectClose, plainScores, problems } from './testing.js';
import { scoreWaves } from './waves.js';

const cases = problems.map(({ rows, omegas, frequencies }) => {
  const series = (step: number) =>
    Float32Array.from({ length: frequencies }, (_, m) => Math.sin(step * (m + 1)));
  return {
    rows,
    scaler: fitScaler(rows),
    waves: { bias: 0.25, omegas, phases: series(1), amplitudes: series(2) },
  };
});

it('scores rows as a plain sum of cosines does', () => {
  fc.assert(
    fc.property(cases, ({ rows, scaler, waves }) => {
      expectClose(scoreWaves(waves, scaler, rows), plainScores(waves, scaler, rows), 1e-5);
    }),
  );
});

it('gives a row the same bits alone as in any batch', () => {
  fc.assert(
    fc.property(cases, ({ rows, scaler, waves }) => {
      const score = (batch: typeof rows) => [...scoreWaves(waves, scaler, batch)];
      expect(rowsOf(rows).flatMap((row) => score(stack([row])))).toEqual(score(rows));
    }),
  );
});

it('standardises by the population deviation, at any offset, and ignores a constant column', () => {
  const { mean, scale } = fitScaler(stack([Float32Array.of(1, 1e7, 0.1), Float32Array.of(5, 1e7 + 2, 0.1)]));
  expect([...mean]).toEqual([3, 1e7 + 1, Math.fround(0.1)]);
  expect([...scale]).toEqual([0.5, 1, 0]);
});
