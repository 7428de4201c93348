// The centroid, in a metric learnt from the support set itself. A direction along which the photos of one class vary,
// such as light or viewpoint, counts for less. So does, a little, one that a whole family of classes shares: without
// that, a stranger from the same shelf is as close to a class as its own photos are.
import {
  byClass,
  classMeans,
  type GraphValue,
  type GraphWriter,
  type Matrix,
  meanOf,
  type ScorerType,
  type SupportSet,
  unit,
  type Vector,
} from '@fewfold/core/toolkit';
import * as option from './options.js';
import { minus, weightedSum } from './products.js';
import { Whitening } from './whitening.js';

/** The weight of the scatter between classes, beside that within them. */
const BETWEEN = 0.05;

export const whitened: ScorerType<{ readonly encoder: string }> = {
  role: 'plugin',
  auto: { rank: -3 },
  options: { required: ['encoder'], properties: { encoder: option.encoder } },
  async create({ encoder: name }, context) {
    const encoder = await context.encoder(name);
    return {
      scoreKind: 'logits',
      traits: { transductive: encoder.batchStatistics },
      async adapt(support) {
        const head = whitenedHead(await encoder.borrow(support.images), support);
        return {
          score: async (queries) => head.score(await encoder.borrow(queries)),
          toGraph: (graph) => head.toGraph(graph, graph.embeddings(encoder)),
        };
      },
    };
  },
};

/** What has learnt one task from vectors. It gives [queries, way]. */
export interface Head {
  score(queries: readonly Vector[]): Matrix;
  toGraph(graph: GraphWriter, queries: GraphValue): GraphValue;
}

export function whitenedHead(
  embeddings: readonly Vector[],
  support: Pick<SupportSet, 'labels' | 'way'>,
): Head {
  const shots = embeddings.map((embedding) => unit(embedding));
  const means = classMeans(shots, support);
  // Not the mean of the photos, which a large class would have to itself.
  const centre = meanOf(means);
  // A class's residuals sum to zero, so moving them all by some of its offset adds just the scatter between classes.
  const origins = byClass(shots, support).map(({ length }, label) => {
    const share = Math.sqrt((BETWEEN * shots.length) / (support.way * length));
    return weightedSum([means[label], centre], [1 - share, share]);
  });
  const whitening = new Whitening(shots.map((shot, i) => minus(shot, origins[support.labels[i]])));
  const centred = shots.map((shot) => minus(shot, centre));
  const inverses = whitening.measure(centred).lengths.map((length) => 1 / length);
  const scales = byClass(inverses, support);
  const cosines = whitening.cosinesTo(
    byClass(centred, support).map((own, label) => weightedSum(own, scales[label])),
  );
  return {
    score: (queries) => cosines.of(queries.map((query) => minus(unit(query), centre))),
    toGraph: (graph, queries) => cosines.inGraph(graph, graph.node('Sub', [graph.unit(queries), centre])),
  };
}
