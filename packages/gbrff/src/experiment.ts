// The GBRFF paper's protocol: a stratified 70/30 split, an optional grid search on the 70, and one test on the 30.
import { createRandom } from '@fewfold/core/toolkit';
import type { Examples } from './inputs.js';
import { countCorrect } from './model.js';
import { type GbrffOptions, PARAMETERS, type Parameter, settingsOf } from './options.js';
import { holdOut } from './splits.js';
import { fitModel } from './trainer.js';
import { tune } from './tune.js';

const TEST_SHARE = 0.3;

/** One method on one split. */
export interface Experiment {
  /** Every class has three rows or more. */
  readonly examples: Examples;
  readonly options: GbrffOptions;
  /** The split follows from these two alone, so that all methods meet the same ones. */
  readonly splitSeed: number;
  readonly split: number;
  /** About how many training rows the grid search may use. 0 means no search. */
  readonly tuneRows: number;
  /** Numbers of rounds to test the model at, besides the full one. */
  readonly checkpoints: readonly number[];
}

export interface ExperimentResult {
  readonly accuracy: number;
  /** The accuracy at each checkpoint. */
  readonly curve: readonly number[];
  readonly parameters: Partial<Record<Parameter, number>>;
  readonly fitSeconds: number;
  readonly tuneSeconds: number;
}

export function runExperiment(experiment: Experiment): ExperimentResult {
  const { examples, options, splitSeed, split, tuneRows, checkpoints } = experiment;
  const random = createRandom(splitSeed, `tabular/split/${split}`);
  const [training, test] = holdOut(examples, TEST_SHARE, random);
  // Each split has its own frequencies too, so that a mean over splits does not rest on one lucky draw.
  const seeded = { ...options, seed: createRandom(options.seed ?? 0, `tabular/fit/${split}`).int(2 ** 32) };
  const started = performance.now();
  const settings = tuneRows
    ? tune(holdOut(training, 1 - tuneRows / training.rows.rows, random)[0], seeded, random)
    : settingsOf(seeded, examples.rows.cols);
  const tuned = performance.now();
  const model = fitModel(training, settings);
  const fitted = performance.now();
  const accuracyAt = (rounds: number) => {
    // A boosted model's first rounds are a whole model. PBRFF's SVM has to be fitted again.
    const refit = settings.variant === 'pbrff' && rounds !== settings.rounds;
    const shorter = refit ? fitModel(training, { ...settings, rounds }) : model;
    return countCorrect(shorter, test, rounds) / test.rows.rows;
  };
  return {
    accuracy: accuracyAt(settings.rounds),
    curve: checkpoints.map(accuracyAt),
    parameters: Object.fromEntries(PARAMETERS[settings.variant].map((name) => [name, settings[name]])),
    fitSeconds: (fitted - tuned) / 1000,
    tuneSeconds: tuneRows ? (tuned - started) / 1000 : 0,
  };
}
