// An exported graph and its bundle, on the same images.
import { argmax, chunks, createRandom, type Graph, type ImageRef, inLanes, rowsOf } from '@fewfold/core';
import { sourceOf } from '@fewfold/datasets';
import { decodeImage, type OnnxEncoder } from '@fewfold/vision';
import type { SupportClassifier } from '../classifier/support-classifier.js';
import { batchOf, generatedImages, ownSize } from './generated-images.js';

export interface Agreement {
  /** Generated images that need no resizing, generated ones of other sizes, or the caller's. */
  readonly images: 'unresized' | 'resized' | 'given';
  readonly count: number;
  /** How many got the same class, or "none of these" from both. */
  readonly sameLabel: number;
  /** The largest difference of any probability. */
  readonly difference: number;
  readonly passed: boolean;
}

const MOST_DIFFERENCE = 0.02;
/** Of resized images, this share may get another label by more than a near tie. So may one, among at least ten. */
const [MOST_ASTRAY, LEAST_TO_SPARE_ONE] = [0.01, 10];
/** Heights and widths, as multiples of the model's own. */
const STRETCHES = [
  [1.5, 2],
  [2.3, 1.7],
  [0.8, 0.9],
];

type Outcome = { readonly isSame: boolean; readonly difference: number };

export async function agreementOf(
  graph: Graph,
  classifier: SupportClassifier,
  given: readonly ImageRef[],
): Promise<Agreement[]> {
  const { scorer, scorers, calibration } = classifier.parts;
  const { threads, reporter } = scorers.host;
  const plans = ((await scorer.encoders()) as OnnxEncoder[]).map(({ inspection }) => inspection.feed.plan);
  const { names } = classifier;
  const { orient, background, range } = plans[0] ?? {};

  /** The images must be of one size. */
  const compare = async (images: readonly ImageRef[]): Promise<Outcome[]> => {
    const answers = await classifier.classify(images, { reject: calibration.threshold !== undefined });
    const rasters = await Promise.all(
      images.map((each) => decodeImage(sourceOf(each), { orient, background, range })),
    );
    const { probabilities, known } = await graph.run({ images: batchOf(rasters) });
    const found = { rows: images.length, cols: names.length, data: probabilities.data };
    return rowsOf(found).map((values, row) => {
      const { label, probabilities: expected } = answers[row];
      return {
        isSame: label === (known.data[row] ? names[argmax(found, row)] : null),
        difference: Math.max(...names.map((name, col) => Math.abs(expected[name] - values[col]))),
      };
    });
  };
  const row = async (images: Agreement['images'], batches: readonly (readonly ImageRef[])[]) => {
    const progress = reporter.progress(`comparing on ${images} images`, batches.flat().length);
    const outcomes = await inLanes(batches, threads, async (batch) => {
      const ofBatch = await compare(batch);
      progress.advance(batch.length);
      return ofBatch;
    }).finally(() => progress.finish());
    return batches.length > 0 ? [tally(images, outcomes.flat())] : [];
  };

  const random = createRandom(0, 'export');
  const generated = (size: readonly number[]) => generatedImages(size, random);
  const own = ownSize(plans[0]);
  const takesAnyShape = plans.every(
    ({ resize, crop, preCrop }) => typeof resize !== 'number' || crop || preCrop,
  );
  const others = takesAnyShape
    ? STRETCHES.map(([down, across]) => [own[0] * down, own[1] * across])
    : [own.map((side) => 2 * side)];
  return [
    ...(await row('unresized', [own, own].map(generated))),
    ...(await row('resized', others.map(generated))),
    ...(await row('given', chunks(given, 1))),
  ];
}

export function tally(images: Agreement['images'], outcomes: readonly Outcome[]): Agreement {
  const difference = outcomes.reduce((most, each) => Math.max(most, each.difference), 0);
  const astray = outcomes.filter((each) => !each.isSame && each.difference > MOST_DIFFERENCE);
  return {
    images,
    count: outcomes.length,
    sameLabel: outcomes.filter(({ isSame }) => isSame).length,
    difference,
    passed:
      difference <= MOST_DIFFERENCE ||
      (images !== 'unresized' &&
        Number.isFinite(difference) &&
        astray.length <=
          Math.max(Number(outcomes.length >= LEAST_TO_SPARE_ONE), MOST_ASTRAY * outcomes.length)),
  };
}
