import { InputError, type Reporter } from '@fewfold/core';
import { recalibrated } from '../classifier/from-bundle.js';
import { SupportClassifier } from '../classifier/support-classifier.js';

/** One held-out score is enough to keep this share. */
const LEAST_KEEP = 0.5;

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
