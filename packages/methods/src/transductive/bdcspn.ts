// BD-CSPN (Liu, Song and Qin, 2020). A prototype of few shots is biased, and so is the place of the support set
// against the queries. So the queries are shifted onto the support, and each prototype takes in those nearest to it.

import { argmax, classMeans, similarity, softmaxRows, type Vector } from '@fewfold/core/toolkit';
import { positive } from '../options.js';
import { weightedSum } from '../products.js';
import { type Batch, transductiveType } from './method.js';

const COSINE = { distance: 'cosine' } as const;

/**
 * The new centres, and the drift that is taken off each query to shift it onto the support. EasyFSL leaves each shot
 * in its class, and does not normalise a weight over the classes.
 */
export function rectified(
  { support, shots, queries }: Batch,
  scale: number,
  asEasyFsl: boolean,
): { drift: Vector; centres: Vector[] } {
  const drift = weightedSum(
    [...queries, ...shots],
    [...queries.map(() => 1 / queries.length), ...shots.map(() => -1 / shots.length)],
  );
  const prototypes = classMeans(shots, support);
  const classes = prototypes.map(() => ({ members: [] as Vector[], weights: [] as number[], ofQueries: 0 }));
  const assign = (points: readonly Vector[], centre?: Vector): void => {
    const logits = similarity(points, prototypes, { ...COSINE, temperature: 1 / scale, centre }); // [points, way]
    const shares = asEasyFsl ? undefined : softmaxRows(logits);
    points.forEach((point, row) => {
      const label = asEasyFsl && !centre ? support.labels[row] : argmax(logits, row);
      const at = row * support.way + label;
      const weight = shares?.data[at] ?? Math.exp(logits.data[at] - scale);
      classes[label].members.push(point);
      classes[label].weights.push(weight);
      if (centre) classes[label].ofQueries += weight;
    });
  };
  assign(shots);
  assign(queries, drift);
  const centres = classes.map(({ members, weights, ofQueries }, label) => {
    const total = weights.reduce((sum, weight) => sum + weight, 0);
    if (!(total > 0)) return prototypes[label];
    const shares = [...weights, -ofQueries].map((weight) => weight / total);
    return weightedSum([...members, drift], shares);
  });
  return { drift, centres };
}

export const bdcspn = transductiveType({
  settings: { scale: positive("Multiplies the cosines that weigh a class's images.") },
  grid: { scale: [1, 5, 20] },
  authors: {
    normalize: 'centred',
    scoreKind: 'logits',
    defaults: () => ({ scale: 10 }),
    run(batch, { scale }) {
      const { drift, centres } = rectified(batch, scale, false);
      return similarity(batch.queries, centres, { ...COSINE, centre: drift });
    },
  },
  easyfsl: {
    normalize: 'none',
    scoreKind: 'logits',
    defaults: () => ({ scale: 1 }),
    run: (batch, { scale }) => similarity(batch.queries, rectified(batch, scale, true).centres, COSINE),
  },
});
