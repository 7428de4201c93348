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
import { batchesOf } from './batches.js';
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
import { estimateSeconds, type TrainingState, train } from './training.js';
import { validatorOf } from './validation.js';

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
  const loaded = withoutIdleColour(await loadImages('train', options.train, { size, channels: 3 }, options));
  const data = digestOf(loaded);
  if (start && start.data !== data) throw cannotResume(path, 'it was made from other train images');
  const normalisation = normalisationOf(loaded);
  const images = { ...loaded, ...normalisation };
  const validate = await validatorOf(options.val ?? [], images, options);

  const batches = batchesOf(images, recipe, fitSeed);
  const learner = new Learner(tf, recipe, images, batches.classes, createRandom(fitSeed, 'pretrain/weights'));
  try {
    const sizesOf = (state: readonly Float32Array[]) => state.map(({ length }) => length).join();
    if (start && sizesOf(start.state) !== sizesOf(learner.state())) {
      throw cannotResume(
        path,
        "it holds another release's network for this recipe, and only that release can finish it",
      );
    }
    if (start) learner.restore(start.state);
    const save = (reached: TrainingState) =>
      writeCheckpoint(path, { settings, data, ...reached, state: learner.state() });
    const { learningRate } = recipe;
    const training = { learner, batches, learningRate, epochs, reporter, validate, save, onEpoch };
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
    const preprocess = { ...geometryOf(images, options.range), ...normalisation };
    return { onnx: exportEncoder(recipe.network, learner, images), preprocess, plan, history };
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
