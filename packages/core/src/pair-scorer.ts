import type { BinaryLearner } from './binary-classifier.js';
import type { ScorerContext } from './context.js';
import type { ImageRef, ScoringModel, Split } from './contracts.js';
import { InputError, UnsupportedTaskError } from './errors.js';
import { type Matrix, matrix, type Vector } from './matrix.js';
import type { Random } from './random.js';
import { classMeans } from './vectors.js';

export interface PairOptions {
  readonly encoder: string;
  readonly pairs: number;
}

/** The JSON Schema properties of `PairOptions`. */
export const pairOptions = {
  encoder: { type: 'string', description: 'An entry of "encoders".' },
  pairs: {
    type: 'integer',
    minimum: 2,
    default: 12800,
    description: 'Training pairs, half of them same-class.',
  },
};

/** Learns from pairs of train images whether two embeddings share a class, and asks that of each class mean. */
export async function createPairScorer(
  options: PairOptions,
  learner: BinaryLearner,
  context: ScorerContext,
): Promise<ScoringModel> {
  const encoder = await context.encoder(options.encoder);
  if (encoder.batchStatistics) {
    throw new InputError(
      `encoder "${encoder.name}" uses batch statistics, so it cannot embed pairs. Use another.`,
    );
  }
  const model = await context.fitted('pair-classifier/1', async () => {
    const train = (await context.split('train'))?.filter(({ images }) => images.length >= 2) ?? [];
    if (train.length < 2) {
      throw new UnsupportedTaskError('it needs training data: a "train" split with two classes or more.');
    }
    const [left, right] = samplePairs(train, options.pairs, context.random('pairs'));
    const embeddings = await encoder.borrow([...left, ...right]);
    const rows = differences(embeddings.slice(0, left.length), embeddings.slice(left.length));
    const labels = Uint8Array.from(left, (_, pair) => 1 - (pair % 2));
    const { threads, progress, warn } = context;
    return learner.fit(rows, labels, {
      seed: context.random('classifier').int(2 ** 32),
      threads,
      progress,
      warn,
    });
  });
  const classifier = await learner.load(model, context.threads);
  return {
    scoreKind: 'similarities',
    async adapt(support) {
      const means = classMeans(await encoder.borrow(support.images), support);
      return {
        async score(queries) {
          const embeddings = await encoder.borrow(queries);
          const left = embeddings.flatMap((query) => means.map(() => query));
          const data = await classifier.predict(
            differences(
              left,
              embeddings.flatMap(() => means),
            ),
          );
          return { rows: queries.length, cols: support.way, data };
        },
      };
    },
  };
}

/** Each class in turn gives a same-class pair, then a pair with another class. */
function samplePairs(train: Split, count: number, random: Random): [ImageRef[], ImageRef[]] {
  const [left, right]: ImageRef[][] = [[], []];
  for (let pair = 0; pair < count; pair++) {
    const label = (pair >> 1) % train.length;
    const { images } = train[label];
    const [first, second] = random.sample(images.length, 2);
    const other = train[(label + 1 + random.int(train.length - 1)) % train.length].images;
    left.push(images[first]);
    right.push(pair % 2 === 0 ? images[second] : other[random.int(other.length)]);
  }
  return [left, right];
}

function differences(left: readonly Vector[], right: readonly Vector[]): Matrix {
  return matrix(left.length, left[0].length, (pair, i) => Math.abs(left[pair][i] - right[pair][i]));
}
