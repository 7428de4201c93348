// BD-CSPN (Liu, Song and Qin, 2020). A prototype of few shots is biased, and so is the place of the support set
// against the queries. So the queries are shifted onto the support, and each prototype takes in those nearest to it.
import { argmax, classMeans, meanOf, similarity, softmaxRows, type Vector } from '@fewfold/core/toolkit';
import { type Batch, positive, transductiveType } from './method.js';

const COSINE = { distance: 'cosine' } as const;

/** The shifted queries and the new centres. EasyFSL leaves each shot in its class, and does not normalise a weight over the classes. */
export function rectified(
  { support, shots, queries }: Batch,
  scale: number,
  asEasyFsl: boolean,
): { shifted: Vector[]; centres: Vector[] } {
  const [to, from] = [meanOf(shots), meanOf(queries)];
  const shifted = queries.map((query) => {
    const moved = query.slice();
    for (let i = 0; i < moved.length; i++) moved[i] += to[i] - from[i];
    return moved;
  });
  const [points, prototypes] = [[...shots, ...shifted], classMeans(shots, support)];
  const logits = similarity(points, prototypes, { ...COSINE, temperature: 1 / scale }); // [points, way]
  const weights = asEasyFsl ? logits.data.map((logit) => Math.exp(logit - scale)) : softmaxRows(logits).data;
  const sums = prototypes.map(({ length }) => ({ vector: new Float32Array(length), weight: 0 }));
  points.forEach((point, row) => {
    const label = asEasyFsl && row < shots.length ? support.labels[row] : argmax(logits, row);
    const [sum, weight] = [sums[label], weights[row * support.way + label]];
    for (let i = 0; i < point.length; i++) sum.vector[i] += weight * point[i];
    sum.weight += weight;
  });
  const centres = sums.map(({ vector, weight }, label) =>
    weight > 0 ? vector.map((x) => x / weight) : prototypes[label],
  );
  return { shifted, centres };
}

export const bdcspn = transductiveType({
  settings: { scale: positive("Multiplies the cosines that weigh a class's images.") },
  grid: { scale: [1, 5, 20] },
  authors: {
    normalize: 'centred',
    scoreKind: 'logits',
    defaults: () => ({ scale: 10 }),
    run(batch, { scale }) {
      const { shifted, centres } = rectified(batch, scale, false);
      return similarity(shifted, centres, COSINE);
    },
  },
  easyfsl: {
    normalize: 'none',
    scoreKind: 'logits',
    defaults: () => ({ scale: 1 }),
    run: (batch, { scale }) => similarity(batch.queries, rectified(batch, scale, true).centres, COSINE),
  },
});
