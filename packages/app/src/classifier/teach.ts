import {
  embedAhead,
  type FittedState,
  fitCalibration,
  frozenState,
  InputError,
  once,
  recordedState,
  type Split,
  SupportFolds,
} from '@fewfold/core';
import { imagesIn } from '../workspace/data.js';
import { knownScoresOf, NamedLearner } from './learner.js';
import { likenessOf, ownEncoder } from './likeness.js';
import { checkRejection, type Parts, SupportClassifier, thresholdToKeep } from './support-classifier.js';

interface Lesson extends Pick<Parts, 'models' | 'scorersWith' | 'hasPhotos'> {
  readonly name: string;
  readonly fitted: FittedState;
  readonly classes: Split;
  folds(): Promise<SupportFolds>;
}

export interface Wanted {
  /** The threshold of a bare `--reject`, unless `keep` sets it. */
  readonly reject: boolean;
  readonly keep?: number;
  /** A bundle can later keep any share, and stores all that its scorer's composition has opened. */
  readonly forBundle?: boolean;
}

/** Builds a scorer, calibrates it, and teaches it the support set. */
export async function teach(
  { name, fitted, classes, folds, ...parts }: Lesson,
  { reject, keep, forBundle }: Wanted,
): Promise<SupportClassifier> {
  const record = new Map<string, Uint8Array>();
  const recorded = recordedState(fitted, record);
  const learner = new NamedLearner(name, parts.scorersWith(recorded), fitted);
  const built = await learner.build(
    classes.map(({ images }) => images),
    recorded,
  );
  const { scorers, scorer } = built;
  await embedAhead([scorer], imagesIn(classes));
  const knownScores =
    keep !== undefined || forBundle ? await knownScoresOf(learner, await folds()) : undefined;
  const kept = keep === undefined ? undefined : { threshold: thresholdToKeep(keep, knownScores) };
  const found = await fitCalibration(scorers, scorer, classes, reject && !kept, { learner, folds });
  const calibration = { ...found, ...kept };
  return SupportClassifier.adapt({ ...parts, ...built, fitted: record, calibration, knownScores }, classes);
}

/** A bundle's classifier, calibrated on folds of its present classes. What it learnt from a support set, it learns anew. */
export async function recalibrated(
  { parts, classes }: SupportClassifier,
  keep = parts.calibration.threshold?.keep,
): Promise<SupportClassifier> {
  checkRejection({ keep });
  const { scorers, scorer, models, scorersWith, hasPhotos } = parts;
  const fitted: FittedState = parts.isTrainSet ? ({ fit }) => fit() : frozenState(parts.fitted);
  const folds = once(async () => {
    const encoder = await ownEncoder(parts);
    const groups = encoder && (await likenessOf(encoder, classes)).groups;
    return new SupportFolds(classes, scorers.host.fitSeed, groups);
  });
  const lesson = { name: scorer.name, models, scorersWith, hasPhotos, fitted, classes, folds };
  const taught = classes.length > 1 && (await teach(lesson, { reject: true, keep, forBundle: true }));
  if (taught && taught.parts.calibration.source !== 'none') return taught;
  throw new InputError(
    'no support image can be held out to calibrate on. It takes two classes, and a class with two unlike images.',
  );
}
