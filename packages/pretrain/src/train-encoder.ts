import {
  createRandom,
  entryOf,
  InputError,
  type PreprocessSteps,
  type Reporter,
  type Split,
  unknownName,
} from '@fewfold/core';
import { watchRange } from '@fewfold/vision';
import { loadTensorFlow, nativeBackendOf, warnOfIdleGpu } from './backend.js';
import { Batches } from './batches.js';
import {
  cannotResume,
  digestOf,
  type Epoch,
  readCheckpoint,
  type Settings,
  writeCheckpoint,
} from './checkpoint.js';
import { exportEncoder } from './export-encoder.js';
import { geometryOf, loadImages, normalisationOf, shortSideOf, withoutIdleColour } from './images.js';
import { Learner } from './learner.js';
import { RECIPES, type Recipe, SIZES } from './recipes.js';
import { estimateSeconds, type Training, train } from './training.js';
import { oneShotAccuracy, validationSample } from './validation.js';

export interface TrainOptions extends Pick<PreprocessSteps, 'range'> {
  readonly train: Split;
  readonly val?: Split;
  /** Default `small`. It gives the defaults of `size` and `epochs`. */
  readonly recipe?: string;
  readonly size?: number;
  readonly epochs?: number;
  /** The way of the validation episodes. */
  readonly way: number;
  readonly fitSeed: number;
  readonly threads: number;
  /** The file to resume from and to save to. Remove it once the encoder is stored. */
  readonly checkpoint: string;
  readonly reporter: Reporter;
  onPlan?(plan: TrainingPlan): void;
  onEpoch?(epoch: Epoch): void;
}

export interface TrainingPlan extends Settings {
  readonly classes: number;
  readonly images: number;
  /** The length of an embedding. */
  readonly width: number;
  readonly device: 'cpu' | 'gpu';
  readonly steps: number;
  /** How many of the steps a checkpoint held. */
  readonly resumedSteps: number;
  /** For the steps that are left. */
  readonly estimatedSeconds: number;
}

export interface TrainedEncoder {
  readonly onnx: Uint8Array;
  readonly preprocess: PreprocessSteps;
  readonly plan: TrainingPlan;
  readonly history: readonly Epoch[];
}

export async function trainEncoder(options: TrainOptions): Promise<TrainedEncoder> {
  const { fitSeed, checkpoint: path, reporter, onEpoch } = options;
  const { recipe, settings } = await resolveSettings(options);
  const { epochs, size } = settings;
  const tf = loadTensorFlow(options.threads);
  warnOfIdleGpu(tf, (message) => reporter.warn(message));
  const start = readCheckpoint(path, settings);

  const checkRange = watchRange(options, (message) =>
    reporter.warn(options.range ? message : `${message} For pretrain, give --range.`),
  );
  await checkRange(options.train.flatMap(({ images }) => images));
  const colour = { size, channels: 3 };
  const loaded = withoutIdleColour(
    await loadImages(options.train, colour, { ...options, label: 'Reading train images' }),
  );
  const data = digestOf(loaded);
  if (start && start.data !== data) throw cannotResume(path, 'it was made from other train images');
  const shape = { size, channels: loaded.channels };
  const normalisation = normalisationOf(loaded);
  const val = validationSample(options.val ?? [], fitSeed);
  if (val.length === 0) reporter.warn('no accuracy is shown: it needs two val classes with two images each.');
  const valImages = {
    ...(await loadImages(val, shape, { ...options, label: 'Reading val images' })),
    ...normalisation,
  };

  const batches = new Batches({ ...loaded, ...normalisation }, recipe, fitSeed);
  const learner = new Learner(tf, recipe, shape, batches.classes, createRandom(fitSeed, 'pretrain/weights'));
  try {
    const sizesOf = (state: readonly Float32Array[]) => state.map(({ length }) => length).join();
    if (start && sizesOf(start.state) !== sizesOf(learner.state())) {
      throw cannotResume(
        path,
        "it holds another release's network for this recipe, and only that release can finish it",
      );
    }
    if (start) learner.restore(start.state);
    const training: Training = {
      learner,
      batches,
      learningRate: recipe.learningRate,
      epochs,
      reporter,
      onEpoch,
      validate: () => (val.length === 0 ? null : oneShotAccuracy(learner, val, valImages, options)),
      save: (reached) => writeCheckpoint(path, { settings, data, ...reached, state: learner.state() }),
    };
    const plan: TrainingPlan = {
      ...settings,
      classes: loaded.classes,
      images: loaded.pixels.length,
      width: learner.width,
      device: nativeBackendOf(tf).isUsingGpuDevice ? 'gpu' : 'cpu',
      steps: epochs * batches.perEpoch,
      resumedSteps: start?.losses.length ?? 0,
      estimatedSeconds: estimateSeconds(training, start),
    };
    options.onPlan?.(plan);
    const history = await train(training, start);
    const preprocess = { ...geometryOf(shape, options.range), ...normalisation };
    const onnx = exportEncoder(recipe.network, learner.weights(), { ...shape, width: learner.width });
    return { onnx, preprocess, plan, history };
  } finally {
    learner.dispose();
  }
}

async function resolveSettings(options: TrainOptions): Promise<{ recipe: Recipe; settings: Settings }> {
  const { recipe: name = 'small', train: classes, fitSeed } = options;
  const recipe = entryOf<Recipe>(RECIPES, name);
  if (!recipe) throw new InputError(unknownName('recipe', name, Object.keys(RECIPES)));
  if (classes.length < 2) {
    throw new InputError(`pretrain needs at least 2 train classes, and the dataset has ${classes.length}.`);
  }
  const size = options.size ?? recipe.size(await shortSideOf(classes));
  const epochs = options.epochs ?? recipe.epochs(classes.reduce((sum, { images }) => sum + images.length, 0));
  if (!Number.isInteger(size) || size < SIZES.least || size > SIZES.most) {
    throw new InputError(`--size must be a whole number from ${SIZES.least} to ${SIZES.most}, not ${size}.`);
  }
  if (!Number.isInteger(epochs) || epochs < 1) {
    throw new InputError(`--epochs must be a whole number of 1 or more, not ${epochs}.`);
  }
  return { recipe, settings: { recipe: name, size, epochs, fitSeed } };
}
