// Letarte, Morvant and Germain, "Pseudo-Bayesian Learning with Kernel Fourier Transform as Prior", AISTATS 2019,
// in the form that the GBRFF paper compares with. Each of T random training rows becomes a landmark, whose K
// frequencies are weighted by how well they agree with the labels. A linear SVM then combines the T similarities.
import type { Random } from '@fewfold/core/toolkit';
import { drawRound, mixOf, phasesAt, pseudoPosterior } from './fourier.js';
import type { Settings } from './options.js';
import { linearSvm } from './svm.js';
import type { TrainingSet } from './training-set.js';
import { silentWaves, type Waves } from './waves.js';

/** Places the landmarks, and returns the second step: the model for an SVM cost. `labels` holds ±1. */
export function pbrff(
  set: TrainingSet,
  labels: Int8Array,
  { rounds, gamma, beta }: Settings,
  random: () => Random,
  onRound?: () => void,
): (cost: number) => Waves {
  const { rows, cols, frequencies } = set;
  const waves = silentWaves(rounds * frequencies, cols);
  const draws = random();
  set.restart(labels, 0); // the residuals are now the labels
  const solve = linearSvm(labels, rounds, (round) => {
    const { omegas, phases, q } = drawRound(set, waves, round, gamma, draws);
    const landmark = draws.int(rows);
    phases.set(phasesAt(set.row(landmark), omegas));
    q.set(pseudoPosterior(alignmentLosses(set, phases, labels[landmark]), beta, rows));
    onRound?.();
    return set.useMix(mixOf(phases, q));
  });
  return (cost) => {
    const { weights, intercept } = solve(cost, random());
    const amplitudes = waves.amplitudes.map((q, wave) => q * weights[Math.floor(wave / frequencies)]);
    return { omegas: waves.omegas, phases: waves.phases, amplitudes, bias: intercept };
  };
}

/** (1 − A) / 2 per frequency, where A is the mean of yᵢ y cos ω·(xᵢ − p) over all rows but the landmark (p, y). */
export function alignmentLosses(set: TrainingSet, phases: Float32Array, label: number): number[] {
  const sums = set.correlations();
  return Array.from(phases, (phase, j) => {
    const agreement = label * (sums[2 * j] * Math.cos(phase) + sums[2 * j + 1] * Math.sin(phase));
    return (1 - (agreement - 1) / (set.rows - 1)) / 2;
  });
}
