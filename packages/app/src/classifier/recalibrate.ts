import { type FittedState, frozenState, InputError, type Reporter } from '@fewfold/core';
import { fitClassifier, type ScorerSource } from './fit.js';
import { ownLookAlikes } from './look-alikes.js';
import { checkRejection, SupportClassifier } from './support-classifier.js';

/** One held-out score is enough to keep this share. */
const LEAST_KEEP = 0.5;

/** A bundle's classifier, calibrated on folds of its present classes. What it learnt from a support set, it learns anew. */
export async function recalibrated(
  classifier: SupportClassifier,
  keep = classifier.parts.calibration.threshold?.keep,
): Promise<SupportClassifier> {
  checkRejection({ keep });
  const { parts, classes } = classifier;
  const { scorer, scorers, models, hasPhotos } = parts;
  const fitted: FittedState = parts.isTrainSet ? ({ fit }) => fit() : frozenState(parts.fitted);
  const source: ScorerSource = {
    scorers: scorers.derive({ fitted }),
    models,
    anew: async () => source,
  };
  const groups = async () => (await ownLookAlikes(classifier))?.groups;
  const support = classes.map(({ images }) => images);
  const options = { scorer: scorer.name, groups, calibrate: 'threshold', keep } as const;
  const refitted = classes.length > 1 && (await fitClassifier(source, support, options)).parts;
  if (refitted && refitted.calibration.source !== 'none')
    return SupportClassifier.adapt({ ...refitted, hasPhotos }, classes);
  throw new InputError(
    'no support image can be held out to calibrate on. It takes two classes, and a class with two unlike images.',
  );
}

/**
 * Scores shift with the classes, so a threshold from before an edit may turn most known photos away. An edit is never
 * refused for leaving few photos: the threshold then keeps as large a share as they allow, or is dropped.
 */
export async function recalibratedAfterEdit(
  edited: SupportClassifier,
  keep: number | undefined,
  { warn }: Reporter,
): Promise<SupportClassifier> {
  const attempt = (share?: number) =>
    recalibrated(edited, share).catch((error) => {
      if (!(error instanceof InputError)) throw error;
    });
  const asBefore = await attempt(keep);
  if (asBefore) return asBefore;

  const heldOut = keep && (await attempt(LEAST_KEEP))?.parts.knownScores?.length;
  if (heldOut) {
    const most = heldOut / (heldOut + 1);
    warn(
      `too few examples are left for --keep ${keep}, so the threshold keeps ${most.toFixed(2)} of known photos.`,
    );
    return recalibrated(edited, most);
  }
  const { parts, classes } = edited;
  const { threshold, ...calibration } = parts.calibration;
  // A threshold that was fitted on val classes does not depend on the bundle's own.
  if (!threshold || (calibration.source === 'val' && !threshold.keep)) return edited;
  warn('too few examples are left to fit a threshold for "none of these". Add examples to get one back.');
  return SupportClassifier.adapt({ ...parts, calibration, knownScores: new Float32Array() }, classes);
}
