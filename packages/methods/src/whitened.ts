// The centroid, in a metric learnt from the support set itself. A direction along which the photos of one class vary,
// such as light or viewpoint, counts for less. So does, a little, one that a whole family of classes shares: without
// that, a stranger from the same shelf is as close to a class as its own photos are.
import { classMeans, meanOf, type ScorerType, unit, type Vector } from '@fewfold/core/toolkit';
import * as option from './options.js';
import { dot, product } from './products.js';
import { inverseScatter } from './scatter.js';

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
        const shots = (await encoder.borrow(support.images)).map((embedding) => unit(embedding));
        const means = classMeans(shots, support);
        // Not the mean of the photos, which a large class would have to itself.
        const centre = meanOf(means);
        const weight = Math.sqrt((BETWEEN * shots.length) / support.way);
        const metric = inverseScatter([
          ...shots.map((shot, i) => minus(shot, means[support.labels[i]])),
          ...means.map((mean) => scaled(minus(mean, centre), weight)),
        ]);
        /** To unit length in the metric M: v / √(v · Mv). */
        const units = (vectors: readonly Vector[]): Vector[] =>
          metric(vectors).map((image, i) =>
            scaled(vectors[i], 1 / Math.sqrt(Math.max(dot(vectors[i], image), 1e-12))),
          );
        const place = (vectors: readonly Vector[]) => units(vectors.map((vector) => minus(vector, centre)));
        const keys = metric(units(classMeans(place(shots), support)));
        return {
          score: async (queries) =>
            product(place((await encoder.borrow(queries)).map((each) => unit(each))), keys),
          toGraph(graph) {
            const { node } = graph;
            const queries = node('Sub', [graph.unit(graph.embeddings(encoder)), centre]);
            const squares = node('ReduceSum', [node('Mul', [queries, metric.toGraph(graph, queries)]), [1]]);
            const lengths = node('Sqrt', [node('Max', [squares, 1e-12])]);
            return graph.similarity(node('Div', [queries, lengths]), keys, { distance: 'dot' });
          },
        };
      },
    };
  },
};

function minus(a: Vector, b: Vector): Vector {
  const result = a.slice();
  for (let i = 0; i < result.length; i++) result[i] -= b[i];
  return result;
}

function scaled(vector: Vector, factor: number): Vector {
  const result = vector.slice();
  for (let i = 0; i < result.length; i++) result[i] *= factor;
  return result;
}
