import type { BinaryLearner } from './binary-classifier.js';
import type { ScorerContext } from './context.js';
import type { ImageRef, ScoringModel, Split, Task } from './contracts.js';
import { InputError, UnsupportedTaskError } from './errors.js';
import { fromFloat16Bits, toFloat16Bits } from './float16.js';
import type { Matrix, Vector } from './matrix.js';
import { crossPairs, differences, type PairList } from './pair-list.js';
import type { Random } from './random.js';
import { classMeans } from './vectors.js';

export interface PairOptions {
  readonly encoder: string;
  readonly pairs: number;
  readonly precision?: 'float32' | 'float16';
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
  precision: {
    enum: ['float32', 'float16'],
    default: 'float32',
    description: 'What the features of the training pairs are rounded to.',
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
    const indices = Int32Array.from(embeddings.keys());
    const rows = differences({
      vectors: embeddings,
      left: indices.subarray(0, left.length),
      right: indices.subarray(left.length),
    });
    if (options.precision === 'float16')
      rows.data.set(rows.data.map((value) => fromFloat16Bits(toFloat16Bits(value))));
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
  const predict = async (pairs: PairList): Promise<Float32Array> => {
    if (classifier.predictPairs) return classifier.predictPairs(pairs);
    const scores = new Float32Array(pairs.left.length);
    for (let start = 0; start < scores.length; start += 4096) {
      const [left, right] = [pairs.left, pairs.right].map((side) => side.subarray(start, start + 4096));
      scores.set(await classifier.predict(differences({ ...pairs, left, right })), start);
    }
    return scores;
  };
  const compare = async (groups: readonly (readonly [Vector[], Vector[]])[]): Promise<Matrix[]> => {
    const scores = await predict(crossPairs(groups));
    let used = 0;
    return groups.map(([{ length: rows }, { length: cols }]) => {
      used += rows * cols;
      return { rows, cols, data: scores.slice(used - rows * cols, used) };
    });
  };
  return {
    scoreKind: 'similarities',
    async adapt(support) {
      const means = classMeans(await encoder.borrow(support.images), support);
      return { score: async (queries) => (await compare([[await encoder.borrow(queries), means]]))[0] };
    },
    async scoreTasks(tasks: readonly Task[]) {
      const embeddings = await encoder.borrow(
        tasks.flatMap(({ support, queries }) => [...support.images, ...queries]),
      );
      let used = 0;
      const take = ({ length }: readonly ImageRef[]) => {
        used += length;
        return embeddings.slice(used - length, used);
      };
      return compare(
        tasks.map(({ support, queries }) => {
          const means = classMeans(take(support.images), support);
          return [take(queries), means];
        }),
      );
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
