// Gautheron, Germain, Habrard, Metzler, Morvant, Sebban and Zantedeschi, "Landmark-based Ensemble Learning with
// Random Fourier Features and Gradient Boosting", ECML-PKDD 2020. Gradient boosting of the exponential loss, where
// each round draws random frequencies and shapes their cosines to the residuals. The variants differ in the shaping.
import type { Random } from '@fewfold/core/toolkit';
import { drawRound, mixOf } from './fourier.js';
import type { Settings } from './options.js';
import type { TrainingSet } from './training-set.js';
import { silentWaves, type Waves } from './waves.js';

/**
 * Shapes h(x) = Σⱼ qⱼ cos(ωⱼ · x − phaseⱼ) to the set's residuals, by writing `phases` and `q`. The set holds the
 * features of `omegas`; a learner that changes those renews the features too.
 */
export type WeakLearner = (omegas: Float32Array, phases: Float32Array, q: Float32Array) => void;

/** Below this mean weight every row is far on its own side, and float32 has nothing left to learn from. */
const SETTLED = 1e-30;

/** `labels` holds ±1, and both occur. The first t rounds of the result are the model that t rounds would give. */
export function boost(
  set: TrainingSet,
  labels: Int8Array,
  learner: WeakLearner,
  { rounds, gamma }: Settings,
  random: Random,
  onRound?: () => void,
): Waves {
  const { rows, cols, frequencies } = set;
  const positives = labels.filter((label) => label > 0).length;
  const bias = Math.log(positives / (rows - positives)) / 2;
  const waves = silentWaves(rounds * frequencies, cols);
  const mix = new Float64Array(2 * frequencies);
  let weight = set.restart(labels, bias);
  for (let round = 0; round < rounds && weight > SETTLED * rows; round++) {
    const { omegas, phases, q } = drawRound(set, waves, round, gamma, random);
    learner(omegas, phases, q);
    set.useMix(mixOf(phases, q, mix));
    const step = stepSize(set.edge(), weight);
    for (let j = 0; j < frequencies; j++) q[j] *= step;
    weight = set.advance(step);
    onRound?.();
  }
  return { bias, ...waves };
}

/**
 * α = ½ ln[(W + E) / (W − E)], held finite for a perfect learner. This is the paper's Algorithm 2;
 * its running text has the fraction upside down.
 */
export function stepSize(edge: number, weight: number): number {
  return Math.atanh(Math.max(-0.999999, Math.min(0.999999, edge / weight)));
}
