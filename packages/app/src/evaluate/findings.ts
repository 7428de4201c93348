import type { Reporter, Split } from '@fewfold/core';
import type { Findings } from '@fewfold/report';
import { type Groups, inGroups } from '@fewfold/select';
import type { OnnxEncoder } from '@fewfold/vision';
import { learningCurve } from './curve.js';
import type { ScoredFold } from './scored-fold.js';
import { mistakesOf, tally } from './tally.js';

interface Setting {
  readonly classes: Split;
  readonly groups?: Groups;
  /** The one whose view of the images is shown. */
  readonly encoder?: OnnxEncoder;
  readonly seed: number;
}

/** What a page says of one scorer's folds, beyond their accuracy. */
export async function findingsOf(
  folds: readonly ScoredFold[],
  { classes, groups, encoder, seed }: Setting,
  reporter: Reporter,
): Promise<Findings> {
  const { recall } = tally(folds, classes);
  return {
    plan: encoder?.inspection.feed.plan,
    classes: classes.map(({ name, images }) => ({
      name,
      images,
      groups: inGroups(images, groups).length,
      recall: recall[name],
    })),
    confusions: mistakesOf(folds).map((mistakes) => ({
      actual: mistakes[0].label,
      predicted: mistakes[0].answer,
      images: mistakes.map(({ image }) => image),
    })),
    curve: folds.length > 0 ? await learningCurve(folds, seed, reporter) : [],
  };
}
