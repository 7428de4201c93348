import type { ScorerContext } from '../context.js';
import type { ImageRef, ScoringModel } from '../contracts.js';
import { InputError } from '../errors.js';
import { concatenate, type Matrix, matricesOf, type Vector } from '../numeric/matrix.js';
import { classMeans, unit } from '../numeric/vectors.js';
import { memo } from '../system/memo.js';
import { type Format, pack, unpack } from '../system/pack.js';
import type { BinaryLearner } from './binary-classifier.js';
import { FEATURES } from './pair-features.js';
import { fitPairModel, type PairModel } from './pair-fitter.js';
import { batchesOf, type Cross, crossPairs } from './pair-list.js';
import type { PairOptions } from './pair-options.js';

const FORMAT: Format = { name: 'pair model', version: 1 };
/** The most feature values that are held at once. */
const BATCH_VALUES = 2 ** 22;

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
  const bytes = await context.fitted(`pair-model/${FORMAT.version}`, async () =>
    pack(FORMAT, await fitPairModel(options, learner, encoder, context)),
  );
  const { classifier: saved, centre, landmarks = [] } = unpack<PairModel>(FORMAT, bytes);
  const classifier = await learner.load(saved, context.threads);
  const kind = options.features ?? 'differences';
  const features = FEATURES[kind](encoder.width, landmarks);

  const units = new WeakMap<Vector, Vector>();
  const prepare = (vector: Vector) => (centre ? memo(units, vector, () => unit(vector, centre)) : vector);
  const embed = async (images: readonly ImageRef[]) => (await encoder.borrow(images)).map(prepare);
  const compare = async (crosses: readonly Cross[]): Promise<Matrix[]> => {
    const shapes = crosses.map(({ queries, means }) => ({ rows: queries.length, cols: means.length }));
    if (kind === 'differences' && classifier.predictPairs)
      return matricesOf(shapes, (await classifier.predictPairs(crossPairs(crosses))).slice());
    const parts: Float32Array[] = [];
    for (const batch of batchesOf(crosses, BATCH_VALUES / features.width))
      parts.push((await classifier.predict(features.rows(batch))).slice()); // it may reuse its buffer
    return matricesOf(shapes, concatenate(parts));
  };

  return {
    scoreKind: 'similarities',
    async adapt(support) {
      const means = classMeans(await embed(support.images), support);
      return {
        score: async (queries) => (await compare([{ queries: await embed(queries), means }]))[0],
        toGraph(graph) {
          if (!classifier.toGraph)
            throw new InputError('it cannot be exported, because its pair classifier has no "toGraph".');
          const embeddings = graph.embeddings(encoder);
          const queries = centre ? graph.unit(embeddings, centre) : embeddings;
          const rows = graph.node('Flatten', [features.toGraph(graph, queries, means)], { axis: 2 });
          return graph.node('Reshape', [classifier.toGraph(graph, rows), [-1, support.way]]);
        },
      };
    },
    async scoreTasks(tasks) {
      // One request for the whole block lets the encoder fill its batches.
      const embeddings = await embed(
        tasks.flatMap(({ support, queries }) => [...support.images, ...queries]),
      );
      const take = ({ length }: readonly ImageRef[]) => embeddings.splice(0, length);
      return compare(
        tasks.map(({ support, queries }) => ({
          means: classMeans(take(support.images), support),
          queries: take(queries),
        })),
      );
    },
  };
}
