import { createRandom } from '@fewfold/core/toolkit';
import { boost } from './boost.js';
import { learntFrequency, learntPhase } from './cosine-learners.js';
import type { Examples } from './inputs.js';
import { learntLandmark, randomLandmark } from './landmark-learners.js';
import type { Model } from './model.js';
import { type Settings, wavesPerRound } from './options.js';
import { pbrff } from './pbrff.js';
import { fitScaler } from './scaler.js';
import { TrainingSet } from './training-set.js';
import type { Waves } from './waves.js';

const WEAK_LEARNERS = {
  'gbrff0.5': randomLandmark,
  gbrff1: learntLandmark,
  'gbrff1.5': learntPhase,
  gbrff2: learntFrequency,
};

/**
 * Standardises the examples once, for any number of fits that share `variant` and `frequencies`. Every class must
 * occur. A fit has two steps so that tuning can try each of PBRFF's costs on the same landmarks.
 */
export function createTrainer(
  { rows, labels, classes }: Examples,
  shape: Pick<Settings, 'variant' | 'frequencies'>,
): (settings: Settings, onRound?: () => void) => (cost: number) => Model {
  const scaler = fitScaler(rows);
  const set = new TrainingSet(rows, scaler, wavesPerRound(shape));
  // Two classes need one classifier. More get one each, against the rest.
  const targets = classes === 2 ? [1] : Array.from({ length: classes }, (_, target) => target);
  const signs = targets.map((target) => Int8Array.from(labels, (label) => (label === target ? 1 : -1)));
  return (settings, onRound) => {
    const fits = signs.map((y, index): ((cost: number) => Waves) => {
      const stream = () => createRandom(settings.seed, `gbrff/${index}`);
      if (settings.variant === 'pbrff') return pbrff(set, y, settings, stream, onRound);
      const random = stream();
      const learner = WEAK_LEARNERS[settings.variant](set, settings, random);
      const waves = boost(set, y, learner, settings, random, onRound);
      return () => waves;
    });
    return (cost) => ({ settings: { ...settings, cost }, scaler, classifiers: fits.map((fit) => fit(cost)) });
  };
}

export function fitModel(examples: Examples, settings: Settings, onRound?: () => void): Model {
  return createTrainer(examples, settings)(settings, onRound)(settings.cost);
}
