// Gautheron, Germain, Habrard, Metzler, Morvant, Sebban and Zantedeschi, "Landmark-based Ensemble Learning with
// Random Fourier Features and Gradient Boosting", ECML-PKDD 2020. Gradient boosting of the exponential loss, where
// each round draws random frequencies and shapes their cosines to the residuals. The variants differ in the shaping.
import type { Random } from '@fewfold/core/toolkit';
import { drawRound, mixOf } from './fourier.js';
import type { Settings } from './options.js';
import type { TrainingSet } from './training-set.js';
import { silentWaves, type Waves } from './waves.js';
import { fitRound } from './weak-learners.js';

/** Below this mean weight every row is far on its own side, and float32 has nothing left to learn from. */
const SETTLED = 1e-30;

/** `labels` holds ±1, and both occur. The first t rounds of the result are the model that t rounds would give. */
export function boost(
  set: TrainingSet,
  labels: Int8Array,
  settings: Settings,
  random: Random,
  onRound?: () => void,
): Waves {
  const { rows, cols, frequencies } = set;
  const positives = labels.filter((label) => label > 0).length;
  const bias = Math.log(positives / (rows - positives)) / 2;
  const waves = silentWaves(settings.rounds * frequencies, cols);
  let weight = set.restart(labels, bias);
  for (let index = 0; index < settings.rounds && weight > SETTLED * rows; index++) {
    const round = drawRound(set, waves, index, settings.gamma, random);
    fitRound(set, round, settings, random);
    set.useMix(mixOf(round.phases, round.q));
    const step = stepSize(set.edge(), weight);
    for (let j = 0; j < frequencies; j++) round.q[j] *= step;
    weight = set.advance(step);
    onRound?.();
  }
  return { ...waves, bias };
}

/**
 * α = ½ ln[(W + E) / (W − E)], held finite for a perfect learner. This is the paper's Algorithm 2;
 * its running text has the fraction upside down.
 */
export function stepSize(edge: number, weight: number): number {
  return Math.atanh(Math.max(-0.999999, Math.min(0.999999, edge / weight)));
}
