import { groupBy, type ImageRef, InputError, listSome, type Reporter, type Split } from '@fewfold/core';
import { type Dataset, sourceOf } from '@fewfold/datasets';
import { neighboursOf } from '@fewfold/select';
import type { LookAlikes } from '../classifier/look-alikes.js';
import { classKey, namesOf } from '../classifier/support.js';
import { imagesIn, sharedGroups } from '../workspace/data.js';
import type { NearCopy } from './evaluation.js';

const TWO_GROUPS = 'A class needs images from two groups, and look-alikes count as one.';

export interface HeldOut {
  /** By the support's classes. */
  readonly queries: readonly (readonly ImageRef[])[];
  /** The images of classes that the support set lacks. */
  readonly strangers: readonly ImageRef[];
}

/** Sorts the test images of a folder into the support's classes. `path` is what messages call it. */
export function heldOutIn(photos: Dataset, path: string, classes: Split, { warn }: Reporter): HeldOut {
  const test = photos.unsplit ?? photos.test ?? photos.val;
  if (!test) throw new InputError(`${path} has no test or val split. Name a folder of held-out classes.`);
  if (photos.test && photos.val) warn(`${path} has a val split, which is not used. Its test split is.`);
  const byKey = groupBy(classes, ({ name }) => classKey(name));
  const matches = groupBy(test, ({ name }) => {
    const alike = byKey.get(classKey(name)) ?? [];
    const exact = alike.find((each) => each.name === name);
    if (exact || alike.length < 2) return exact ?? alike.at(0);
    throw new InputError(
      `the class "${name}" of ${path} could be several classes of the support set. ` +
        'Spell it exactly as the right one is spelt.',
    );
  });
  const unknown = matches.get(undefined) ?? [];
  if (unknown.length === test.length) {
    throw new InputError(
      `${path} has none of the support's classes: it has ${namesOf(test, 5)}, and they are ${namesOf(classes, 5)}. ` +
        'Give the folders the same names. Images of no known class go to --strangers.',
    );
  }
  if (unknown.length > 0)
    warn(
      `these classes of ${path} are not in the support set, so they count as strangers: ${namesOf(unknown, 5)}. ` +
        'Their images are left out of the accuracy, and show how many "none of these" would turn away.',
    );
  return { queries: classes.map((each) => imagesIn(matches.get(each))), strangers: imagesIn(unknown) };
}

/** Says which classes the folds cannot test. `queries` has each class's held-out images. */
export function checkFolds(
  classes: Split,
  queries: HeldOut['queries'],
  { warn }: Reporter,
  maxPerClass?: number,
): void {
  const untested = classes.filter((_, label) => queries[label].length === 0);
  if (untested.some(({ images }) => images.length === maxPerClass))
    warn(`--max-per-class ${maxPerClass} leaves too few images to hold any out. Raise it.`);
  const areSingle = untested.every(({ images }) => images.length === 1);
  if (untested.length === classes.length) {
    throw new InputError(
      areSingle
        ? 'every class has one image, so none can be held out. Add more images, or give --test DIR.'
        : `there are too few groups to hold any out. ${TWO_GROUPS} Add images from more groups, or give --test DIR.`,
    );
  }
  if (untested.length === 0) return;
  const reason = areSingle ? 'Each has one image.' : TWO_GROUPS;
  warn(`these classes are never held out, so they are not tested: ${namesOf(untested, 20)}. ${reason}`);
}

export function warnOfSharedGroups(classes: Split, tested: readonly ImageRef[], { warn }: Reporter): void {
  const shared = sharedGroups(imagesIn(classes), tested);
  if (shared.length === 0) return;
  warn(
    `the test images share groups with the support set, which inflates accuracy: ${listSome(shared, 5)}. ` +
      'Keep each group on one side.',
  );
}

export async function nearCopiesOf(
  tested: readonly ImageRef[],
  classes: Split,
  { vectorsOf, radii }: LookAlikes,
  { warn }: Reporter,
): Promise<NearCopy[]> {
  const support = imagesIn(classes);
  const copies = [...neighboursOf(await vectorsOf(tested), await vectorsOf(support), radii)].flatMap(
    ({ copy }, i) =>
      copy < 0 ? [] : { file: sourceOf(tested[i]).name, support: sourceOf(support[copy]).name },
  );
  if (copies.length > 0) {
    const pairs = copies.map(({ file, support }) => `${file} ≈ ${support}`);
    warn(
      `near-copies of support images can inflate accuracy, and the test set has ${copies.length} among its ` +
        `${tested.length}: ${listSome(pairs, 2)}.`,
    );
  }
  return copies;
}
