// One round on five points. The values were computed separately, in NumPy and float64.
import { createRandom, matrix } from '@fewfold/core';
import { describe, expect, it } from 'vitest';
import { boost, stepSize } from './boost.js';
import { mixOf } from './fourier.js';
import { settingsOf } from './options.js';
import { evaluate, expectClose, setOf } from './testing.js';
import {
  bestPhase,
  closedFormPhase,
  frequencyObjective,
  landmarkObjective,
  useLandmark,
} from './weak-learners.js';

const POINTS = [0, 0, 1, 0, 0, 1, 1, 1, -1, 0.5];
const ROWS = matrix(5, 2, (row, col) => POINTS[2 * row + col]);
const Y = Int8Array.of(1, -1, -1, 1, 1);
const H0 = 0.202733;

describe('the worked example', () => {
  it('starts from half the log-odds, with weights that are not normalised', () => {
    const { set, weight } = setOf(ROWS, Y, [1, -0.5], H0);
    expect(weight).toBeCloseTo(3 * 0.816497 + 2 * 1.224745, 5);
    const { bias } = boost(set, Y, settingsOf({ variant: 'gbrff1.5', rounds: 1 }, 2), createRandom(0, ''));
    expect(bias).toBeCloseTo(H0, 6);
  });

  it('finds the closed-form phase, and the true minimiser from there', () => {
    const { set } = setOf(ROWS, Y, [1, -0.5], H0);
    expectClose([closedFormPhase(set), set.phaseLoss(0, -1.505635).loss], [-1.505635, 1.022567], 2e-6);
    const phase = bestPhase(set);
    expect(phase).toBeCloseTo(-1.633346, 2);
    expect(set.phaseLoss(0, phase).loss).toBeCloseTo(1.018026, 5);
  });

  it("has GBRFF2's objective, gradient and negative step", () => {
    const { set, weight } = setOf(ROWS, Y, [1, -0.5], H0);
    expectClose(
      evaluate(frequencyObjective(set, 0.3, 1 / 16), [1, -0.5]),
      [1.436081, -0.102561, 0.284283],
      2e-6,
    );
    set.useMix([Math.cos(0.3), Math.sin(0.3)]);
    expect(stepSize(set.edge(), weight)).toBeCloseTo(-0.039375, 5);
  });

  it("has GBRFF1's objective, gradient, pseudo-posterior and step", () => {
    const omegas = Float32Array.of(1, -0.5, 0.25, 2);
    const landmark = [0.5, -0.5];
    const { set, weight } = setOf(ROWS, Y, omegas, H0);
    expectClose(evaluate(landmarkObjective(set, omegas), landmark), [1.164849, 0.172069, 0.224624], 2e-6);
    const [phases, q] = [new Float32Array(2), new Float32Array(2)];
    useLandmark(set, { omegas, phases, q }, landmark, 1);
    expectClose(
      phases.map((phase, j) => set.phaseLoss(j, phase).loss),
      [1.431146, 1.180511],
      2e-6,
    );
    expectClose(q, [0.363446, 0.636554], 2e-6);
    set.useMix(mixOf(phases, q));
    expect(stepSize(set.edge(), weight)).toBeCloseTo(0.002197, 5);
  });
});
