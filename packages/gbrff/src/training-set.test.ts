import { matrix, toArrays } from '@fewfold/core';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { phasesAt } from './fourier.js';
import { alignmentLosses } from './pbrff.js';
import {
  dot,
  evaluate,
  expectClose,
  finiteDifferences,
  mean,
  plainLoss,
  problems,
  setOf,
  sum,
} from './testing.js';
import { frequencyObjective, landmarkObjective } from './weak-learners.js';

const frequency = (omegas: Float32Array, j: number, cols: number) =>
  omegas.subarray(j * cols, (j + 1) * cols);

describe('the kernels', () => {
  it('give the cosine and sine to 1e-6 over hundreds of turns', () => {
    const angles = matrix(4001, 1, (row) => (row - 2000) * 0.777);
    const { set } = setOf(angles, new Int8Array(4001), [1], 0);
    expectClose(set.useMix([1, 0]).subarray(0, 4001), angles.data.map(Math.cos), 1e-6);
    expectClose(set.useMix([0, 1]).subarray(0, 4001), angles.data.map(Math.sin), 1e-6);
  });

  it('give the exponential to a relative 1e-6, and keep it finite and positive', () => {
    const weightAt = (score: number) => setOf(matrix(1, 1), Int8Array.of(-1), [1], score).weight;
    fc.assert(
      fc.property(fc.integer({ min: -80 * 64, max: 80 * 64 }), (n) => {
        expect(Math.abs(weightAt(n / 64) / Math.exp(n / 64) - 1)).toBeLessThan(1e-6);
      }),
    );
    expect([weightAt(1e30), weightAt(-1e30)]).toEqual([weightAt(80), weightAt(-80)]);
  });

  it('mix the Fourier features, and step along the mix, as plain sums do', () => {
    fc.assert(
      fc.property(problems, ({ rows, y, cols, omegas, frequencies }) => {
        const { set, r } = setOf(rows, y, omegas, 0.3);
        const mix = Array.from({ length: 2 * frequencies }, (_, i) => Math.sin(i + 1));
        const features = toArrays(rows).map((x) =>
          Array.from(mix, (_, i) => (i % 2 ? Math.sin : Math.cos)(dot(x, frequency(omegas, i >> 1, cols)))),
        );
        const h = features.map((row) => dot(row, mix));
        const correlations = mix.map((_, i) => sum(features.map((row, n) => r[n] * row[i])));
        expectClose(set.correlations().subarray(0, mix.length), correlations, 2e-5);
        expectClose(set.useMix(mix).subarray(0, rows.rows), h, 1e-5);
        const weight = sum(h.map((value, n) => Math.exp(-y[n] * (0.3 + 0.5 * value))));
        expectClose([set.edge(), set.advance(0.5)], [dot(r, h), weight], 2e-5);
      }),
    );
  });
});

describe('against finite differences of a plain version', () => {
  it('the phase loss has the right slope and curvature', () => {
    fc.assert(
      fc.property(problems, ({ rows, y, cols, omegas, frequencies, point: [phase] }) => {
        const { set, r } = setOf(rows, y, omegas, 0.3);
        const omega = frequency(omegas, frequencies - 1, cols);
        const f = ([b]: number[]) => plainLoss(rows, r, (x) => Math.cos(dot(omega, x) - b));
        const df = (b: number[]) => finiteDifferences(f, b)[0];
        const { loss, slope, curvature } = set.phaseLoss(frequencies - 1, phase);
        expectClose(
          [loss, slope, curvature],
          [f([phase]), df([phase]), ...finiteDifferences(df, [phase])],
          3e-5,
        );
      }),
    );
  });

  it("GBRFF2's objective has the right gradient", () => {
    fc.assert(
      fc.property(problems, ({ rows, y, omegas, point }) => {
        const { set, r } = setOf(rows, y, omegas, 0.3);
        const f = (omega: number[]) =>
          dot(omega, omega) / 8 + plainLoss(rows, r, (x) => Math.cos(dot(omega, x) - 1));
        const expected = [f([...point]), ...finiteDifferences(f, point)];
        expectClose(evaluate(frequencyObjective(set, 1, 1 / 8), point), expected, 1e-5);
      }),
    );
  });

  it("GBRFF1's objective has the right gradient", () => {
    fc.assert(
      fc.property(problems, ({ rows, y, cols, omegas, frequencies, point }) => {
        const { set, r } = setOf(rows, y, omegas, 0.3);
        const each = Array.from({ length: frequencies }, (_, j) => frequency(omegas, j, cols));
        const f = (p: number[]) =>
          plainLoss(rows, r, (x) => mean(each.map((omega) => Math.cos(dot(omega, p) - dot(omega, x)))));
        const expected = [f([...point]), ...finiteDifferences(f, point)];
        expectClose(evaluate(landmarkObjective(set, omegas), point), expected, 1e-5);
      }),
    );
  });
});

it("PBRFF scores a frequency by its agreement with the labels of all rows but the landmark's own", () => {
  fc.assert(
    fc.property(problems, ({ rows, y, cols, omegas }) => {
      const { set } = setOf(rows, y, omegas, 0);
      const last = rows.rows - 1;
      const points = toArrays(rows);
      const phases = Float32Array.from(phasesAt(set.row(last), omegas));
      const expected = phases.map((_, j) => {
        const angles = points.map((x) => dot(x, frequency(omegas, j, cols)));
        return (
          (1 - mean(angles.slice(0, last).map((z, i) => y[i] * y[last] * Math.cos(z - angles[last])))) / 2
        );
      });
      expectClose(alignmentLosses(set, phases, y[last]), expected, 1e-5);
    }),
  );
});
