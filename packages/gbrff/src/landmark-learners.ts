// The weak learners of GBRFF0.5 and GBRFF1 (see boost.ts): K frequencies around one landmark p,
// h(x) = Σⱼ qⱼ cos ωⱼ·(p − x), with more weight q on the frequencies that fit the residuals best.
import type { Random } from '@fewfold/core/toolkit';
import type { WeakLearner } from './boost.js';
import { mixOf, phasesAt, pseudoPosterior } from './fourier.js';
import { Lbfgs, type Objective } from './lbfgs.js';
import type { Settings } from './options.js';
import type { TrainingSet } from './training-set.js';

/** GBRFF0.5: the landmark is a training row. */
export function randomLandmark(set: TrainingSet, { beta }: Settings, random: Random): WeakLearner {
  return (omegas, phases, q) => {
    phasesAt(set.row(random.int(set.rows)), omegas, phases);
    weighFrequencies(set, phases, beta, q);
  };
}

/** GBRFF1: the landmark is learnt, starting from the mean row. */
export function learntLandmark(set: TrainingSet, { beta }: Settings): WeakLearner {
  const optimiser = new Lbfgs(set.cols);
  const landmark = new Float64Array(set.cols);
  return (omegas, phases, q) => {
    optimiser.minimise(landmarkObjective(set, omegas), landmark.fill(0));
    phasesAt(landmark, omegas, phases);
    weighFrequencies(set, phases, beta, q);
  };
}

/**
 * f(p) = meanᵢ exp(−rᵢ meanⱼ cos ωⱼ·(p − xᵢ)). With the features at hand an evaluation costs O(nK + Kd), not O(nKd).
 * The gradient pairs each sine with its own frequency; the one printed in the paper holds only for K = 1.
 */
export function landmarkObjective(set: TrainingSet, omegas: Float32Array): Objective {
  const { frequencies, cols } = set;
  const phases = new Float32Array(frequencies);
  const uniform = new Float32Array(frequencies).fill(1 / frequencies);
  const mix = new Float64Array(2 * frequencies);
  const byMix = new Float64Array(2 * frequencies);
  return (landmark, gradient) => {
    phasesAt(landmark, omegas, phases);
    const loss = set.mixLoss(mixOf(phases, uniform, mix), byMix);
    gradient.fill(0);
    for (let j = 0; j < frequencies; j++) {
      const byPhase = byMix[2 * j + 1] * mix[2 * j] - byMix[2 * j] * mix[2 * j + 1];
      for (let col = 0; col < cols; col++) gradient[col] += byPhase * omegas[j * cols + col];
    }
    return loss;
  };
}

/** Writes q from the loss that each frequency has alone. */
export function weighFrequencies(
  set: TrainingSet,
  phases: Float32Array,
  beta: number,
  q: Float32Array,
): void {
  const losses: number[] = [];
  for (let j = 0; j < phases.length; j++) losses.push(set.phaseLoss(j, phases[j]).loss);
  pseudoPosterior(losses, beta, set.rows, q);
}
