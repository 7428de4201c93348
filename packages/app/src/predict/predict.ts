import { chunks, csvLine, InputError, type Reporter } from '@fewfold/core';
import { type Box, fileAndBox, listImages, sourceOf } from '@fewfold/datasets';
import type { Calibration } from '@fewfold/select';
import { checkOrigin, classifierFromBundle } from '../bundle/source.js';
import { classifyEach, DamagedImageError } from '../classifier/each.js';
import { CLASSIFIER, type ClassifierOptions, classifierFromWorkspace } from '../classifier/from-workspace.js';
import {
  type Classification,
  checkRejection,
  type Rejection,
  type SupportClassifier,
} from '../classifier/support-classifier.js';
import { optionsChecker } from '../options/check-options.js';
import { COMMON } from '../options/common.js';
import { number, type OptionsOf, text, texts } from '../options/rules.js';
import { openWorkspace } from '../workspace/workspace.js';

const PREDICT = {
  /** Image files, folders of them, and tables or annotations that list images or boxes. */
  images: texts,
  /** A bundle, in place of `scorer`, `support` and the configuration. */
  bundle: text,
  /** Modules to import plug-ins from, for a bundle that needs them. */
  pluginModules: texts,
};

export interface PredictOptions
  extends Partial<ClassifierOptions>,
    Rejection,
    OptionsOf<typeof PREDICT, 'images'> {}

const checkOptions = optionsChecker<PredictOptions>(
  'predict',
  { ...COMMON, ...CLASSIFIER, ...PREDICT, seed: null, reject: { type: ['number', 'boolean'] }, keep: number },
  ['images'],
);

export interface Prediction extends Classification {
  readonly file: string;
  /** The part of the file that was named: xmin, ymin, xmax and ymax, as in Pillow's `crop`. */
  readonly box?: Box;
}

export interface Predictions {
  readonly version: 1;
  readonly predictions: readonly Prediction[];
  /** Images that could not be read. */
  readonly errors: readonly { readonly file: string; readonly box?: Box; readonly message: string }[];
  readonly classes: readonly string[];
  /** The scorer that answered. For `auto`, its choice. */
  readonly scorer?: string;
  /** What that scorer chose in fitting, in plain sentences. */
  readonly choices?: readonly string[];
  /** `threshold` is the one that was applied. */
  readonly calibration: Calibration;
  /** The rule of an ensemble. */
  readonly fusion?: string;
  readonly warnings: readonly string[];
}

const CHUNK = 256;
/** With fewer images than this for each class, a transductive scorer has too little to go on. */
const HELPFUL_PER_CLASS = 5;

/** Names each image by the nearest of the user's classes. A damaged image is reported, and the rest go on. */
export async function predict(given: PredictOptions): Promise<Predictions> {
  const options = checkOptions(given);
  const { reject, keep, reporter } = options;
  checkRejection(options);
  const images = await listImages(options.images, reporter.warn);
  if (images.length === 0)
    throw new InputError('there are no images to name. Give image files, or folders of them.');
  const classifier = await openClassifier(options);
  const { scorer, calibration } = classifier.parts;
  const threshold = classifier.threshold({ reject, keep });
  if (!threshold && reject === undefined && calibration.threshold?.keep)
    reporter.warn(
      `the bundle was made with --keep ${calibration.threshold.keep}. Add --reject to apply that.`,
    );
  if (calibration.source === 'none') {
    reporter.warn(
      'the probabilities are uncalibrated, so trust only their order. Calibration needs a val split, or support ' +
        'images that can be held out: give some classes a second image.',
    );
  }
  const together = scorer.model.traits?.transductive;
  const helpful = HELPFUL_PER_CLASS * classifier.classes.length;
  if (together && images.length < helpful) {
    reporter.warn(
      `the images are too few for labelling them together to help: ${images.length}, where ${helpful} are needed. ` +
        'Give more at once, or use a scorer that takes each image alone.',
    );
  }

  const predictions: Prediction[] = [];
  const errors: Predictions['errors'][number][] = [];
  const progress = reporter.progress('naming images', images.length);
  try {
    for (const batch of chunks(images, together ? images.length : CHUNK)) {
      for (const [i, answer] of (await classifyEach(classifier, batch, { reject, keep })).entries()) {
        const { name, box } = sourceOf(batch[i]);
        const place = box ? fileAndBox(name) : { file: name };
        if (!('error' in answer)) predictions.push({ ...place, ...answer });
        else if (answer.error instanceof DamagedImageError)
          errors.push({ ...place, message: answer.error.message });
        else throw answer.error;
      }
      progress.advance(batch.length);
    }
  } finally {
    progress.finish();
  }
  if (errors.length > 0 && predictions.length === 0) throw new InputError(errors[0].message);
  for (const { message } of errors) reporter.warn(message);
  return {
    version: 1,
    predictions,
    errors,
    classes: classifier.names,
    scorer: scorer.name,
    ...(scorer.unguarded.choices && { choices: scorer.unguarded.choices }),
    calibration: { ...calibration, threshold },
    ...(scorer.fusion && { fusion: scorer.fusion.name }),
    warnings: reporter.warnings,
  };
}

async function openClassifier(
  options: PredictOptions & { readonly reporter: Reporter },
): Promise<SupportClassifier> {
  checkOrigin(options, ['pattern', 'maxPerClass', 'skipDamaged']);
  const { bundle, support = '', reject } = options;
  if (bundle !== undefined) return classifierFromBundle(bundle, options);
  const calibrate = reject === true ? 'threshold' : 'scale';
  return classifierFromWorkspace(await openWorkspace(options), { ...options, support, calibrate });
}

/** A row per image: its file, its box if any have one, its label (empty for "none of these"), and each class's probability. */
export function predictionsCsv({ predictions, classes }: Predictions): string {
  const corners = predictions.some(({ box }) => box) ? ['xmin', 'ymin', 'xmax', 'ymax'] : [];
  const rows = predictions.map(({ file, box, label, probabilities }) => [
    file,
    ...corners.map((_, i) => box?.[i] ?? ''),
    label ?? '',
    ...classes.map((name) => Number(probabilities[name].toPrecision(6))),
  ]);
  return [['file', ...corners, 'label', ...classes], ...rows].map(csvLine).join('');
}
