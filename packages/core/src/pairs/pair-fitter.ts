import type { Encoder, ScorerContext } from '../context.js';
import type { ImageRef } from '../contracts.js';
import { InputError, UnsupportedTaskError } from '../errors.js';
import { joinRows, type Matrix, type Vector } from '../numeric/matrix.js';
import { meanOf, unit } from '../numeric/vectors.js';
import { chunks } from '../system/workers.js';
import type { BinaryLearner } from './binary-classifier.js';
import { FEATURES } from './pair-features.js';
import type { Cross } from './pair-list.js';
import type { PairOptions } from './pair-options.js';
import { samplePairs } from './pair-sampler.js';
import { sidesOf, summarise } from './pair-summary.js';

/** Bounds the time and memory that `summary` features take on a dataset with thousands of classes. */
const MOST_LANDMARKS = 256;
/** 4 GiB of float32, the largest array that every supported Node can hold. */
const MOST_VALUES = 2 ** 30;

export interface PairModel {
  /** The mean train embedding, where embeddings are normalised. */
  readonly centre?: Vector;
  /** Class means, for `summary` features. */
  readonly landmarks?: readonly Vector[];
  readonly classifier: Uint8Array;
}

/** Reads only the train images that the pairs hold, so its cost does not grow with the dataset. */
export async function fitPairModel(
  { pairs: count, features: kind = 'differences', normalize, maxShot = 1, precision }: PairOptions,
  learner: BinaryLearner,
  encoder: Encoder,
  context: ScorerContext,
): Promise<PairModel> {
  const train = (await context.split('train'))?.filter(({ images }) => images.length >= 2) ?? [];
  if (train.length < 2) {
    throw new UnsupportedTaskError(
      'it needs training data: a "train" split with at least two classes of two images or more.',
    );
  }
  const features = FEATURES[kind](encoder.width, []);
  if (count * features.width > MOST_VALUES) {
    throw new InputError(
      `${count} pairs of embeddings of length ${encoder.width} would take over 4 GiB. Lower "pairs", or use an ` +
        'encoder with shorter embeddings.',
    );
  }
  const pairs = samplePairs(train, count, maxShot, context.random('pairs'));
  const images = [...new Set(pairs.flatMap(({ query, support }) => [query, ...support]))];
  const raw = await encoder.borrow(images);
  const centre = normalize ? meanOf(raw) : undefined;
  const embeddings = new Map(raw.map((vector, i) => [images[i], centre ? unit(vector, centre) : vector]));
  const embeddingsOf = (refs: readonly ImageRef[]) =>
    refs.flatMap((image): Vector | [] => embeddings.get(image) ?? []);

  const drawn = [...train.keys()].filter((label) =>
    train[label].images.some((image) => embeddings.has(image)),
  );
  const chosen =
    kind === 'summary' ? context.random('landmarks').shuffle(drawn).slice(0, MOST_LANDMARKS) : [];
  const landmarks = chosen.map((label) => meanOf(embeddingsOf(train[label].images)));
  const crosses = pairs.map(({ query, support, classes }) => ({
    queries: embeddingsOf([query]),
    means: [meanOf(embeddingsOf(support))],
    hidden: classes.map((label) => chosen.indexOf(label)),
  }));
  const rows = kind === 'summary' ? trainingSummaries(crosses, landmarks) : features.rows(crosses);
  if (precision === 'float16') roundToHalf(rows.data);
  const { threads, progress, warn } = context;
  const seed = context.random('classifier').int(2 ** 32);
  const labels = Uint8Array.from(pairs, ({ isSame }) => Number(isSame));
  const classifier = await learner.fit(rows, labels, { seed, threads, progress, warn });
  return { centre, landmarks, classifier };
}

/** One row for each cross of one query and one mean. `hidden` is that of `sidesOf`. */
function trainingSummaries(crosses: readonly (Cross & { hidden: number[] })[], landmarks: Vector[]): Matrix {
  // Each call of `sidesOf` prepares the landmarks anew, so it takes many pairs.
  const parts = chunks(crosses, 256).flatMap((some) => {
    const vectors = some.flatMap(({ queries, means }) => [...queries, ...means]);
    const sides = sidesOf(vectors, landmarks, (i) => some[i >> 1].hidden);
    return chunks(sides, 2).map(([query, mean]) => summarise([query], [mean]));
  });
  return joinRows(parts);
}

/** Rounds to the nearest finite half-precision numbers, in place, many times quicker than by way of their bits. */
export function roundToHalf(values: Float32Array): void {
  // Adding a number 2^42 times as large leaves a double ten bits after the point. Below 2^-14 the spacing is fixed.
  const rounders = Float64Array.from(
    { length: 256 },
    (_, biased) => 1.5 * 2 ** (Math.max(biased - 127, -14) + 42),
  );
  const bits = new Int32Array(values.buffer, values.byteOffset, values.length);
  for (let i = 0; i < values.length; i++) {
    const rounder = rounders[(bits[i] >> 23) & 255];
    values[i] = Math.max(-65504, Math.min(values[i] + rounder - rounder, 65504));
  }
}
