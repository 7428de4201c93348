import { createRandom } from '@fewfold/core/toolkit';
import { boost } from './boost.js';
import type { Examples } from './inputs.js';
import type { Model } from './model.js';
import { type Settings, wavesPerRound } from './options.js';
import { pbrff } from './pbrff.js';
import { fitScaler } from './scaler.js';
import { trainingSet } from './training-set.js';

/** Every class must occur. */
export function fitModel(examples: Examples, settings: Settings, onRound?: () => void): Model {
  return fitRounds(examples, settings, onRound)(settings.cost);
}

/** All of a fit but the step that depends on PBRFF's cost, so that tuning can try each on the same landmarks. */
export function fitRounds(
  examples: Examples,
  settings: Settings,
  onRound?: () => void,
): (cost: number) => Model {
  const { rows, labels, classes } = examples;
  const scaler = fitScaler(rows);
  const set = trainingSet(rows, scaler, wavesPerRound(settings));
  // Two classes need one classifier. More get one each, against the rest.
  const targets = classes.length === 2 ? [1] : [...classes.keys()];
  const fits = targets.map((target, index) => {
    const y = Int8Array.from(labels, (label) => (label === target ? 1 : -1));
    const stream = () => createRandom(settings.seed, `gbrff/${index}`);
    if (settings.variant === 'pbrff') return pbrff(set, y, settings, stream, onRound);
    const waves = boost(set, y, settings, stream(), onRound);
    return () => waves;
  });
  return (cost) => ({ classes, settings, scaler, classifiers: fits.map((fit) => fit(cost)) });
}
