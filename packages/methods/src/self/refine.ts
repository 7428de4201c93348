// Transductive refinement: soft k-means over the batch, by the cosine in all the ingredients at once. It centres on
// the train mean and not on the episode, so it assumes balanced queries only where val finds that worth it.
import {
  type Matrix,
  matrix,
  rowsOf,
  type SupportSet,
  similarity,
  softmaxRows,
  stack,
  type Vector,
} from '@fewfold/core/toolkit';
import { balanced } from '../transductive/arithmetic.js';
import { weightedSum } from './combine.js';
import type { Ingredient } from './ingredients.js';
import type { ValEpisodes } from './val-episodes.js';

export interface Refinement {
  /** Multiplies the cosines. */
  readonly sharpness: number;
  readonly isBalanced: boolean;
  /** Of the inductive score, and of the refined one. */
  readonly weights: readonly number[];
}

const ROUNDS = 20;
const SHARPNESSES = [3, 5, 8, 12, 20, 35];
/** The grid is tried on this many validation episodes. */
const TRIAL_EPISODES = 150;
/** It must lower the loss by this share, or the inductive score stays. */
const LEAST_IMPROVEMENT = 0.01;
/** The kernel grows with the square of this. */
const MOST_QUERIES = 2000;

/** [points, points]: the weighted mean of their cosines, from vectors of [ingredient][point]. */
export function kernelOf(
  ingredients: readonly Ingredient[],
  weights: readonly number[],
  vectors: readonly (readonly Vector[])[],
): Matrix {
  const used = weights.flatMap((weight, k) =>
    weight > 0 && !['distance', 'hubness'].includes(ingredients[k].kind) ? k : [],
  );
  if (used.length === 0) return similarity(vectors[0], vectors[0], { distance: 'cosine' });
  const total = used.reduce((sum, k) => sum + weights[k], 0);
  return weightedSum(
    used.map((k) => similarity(vectors[k], vectors[k], { distance: 'dot' })),
    used.map((k) => weights[k] / total),
  );
}

/** [queries, way]. The kernel's points are the shots, then the queries. A centre is kept as its mix of the points. */
function softKMeans(
  kernel: Matrix,
  { way, labels }: SupportSet,
  { sharpness, isBalanced }: Omit<Refinement, 'weights'>,
): Matrix {
  const [points, shots] = [rowsOf(kernel), labels.length];
  const mixes = rowsOf(matrix(way, points.length, (label, point) => Number(labels[point] === label)));
  for (let round = 0; ; round++) {
    const dots = similarity(points, mixes, { distance: 'dot' }).data; // [points, way]
    const lengths = mixes.map(
      (mix, label) =>
        Math.sqrt(mix.reduce((sum, share, point) => sum + share * dots[point * way + label], 0)) || 1,
    );
    const logits = matrix(
      points.length - shots,
      way,
      (query, label) => (sharpness * dots[(shots + query) * way + label]) / lengths[label],
    );
    const shares = isBalanced ? balanced(logits, 1e-2) : softmaxRows(logits);
    if (round === ROUNDS) return { ...shares, data: shares.data.map((share) => Math.log(share + 1e-9)) };
    for (let i = 0; i < shares.data.length; i++) mixes[i % way][shots + Math.floor(i / way)] = shares.data[i];
  }
}

/** `kernelFor` gives the kernel of the shots and these of the queries. */
export function refine(
  inductive: Matrix,
  support: SupportSet,
  refinement: Refinement,
  kernelFor: (queries: readonly number[]) => Matrix,
): Matrix {
  // Every so-manyth query, since a folder's images come class by class.
  const parts = Math.ceil(inductive.rows / MOST_QUERIES);
  const rows = new Array<Vector>(inductive.rows);
  for (let part = 0; part < parts; part++) {
    const queries = [...rows.keys()].filter((query) => query % parts === part);
    for (const [i, row] of rowsOf(softKMeans(kernelFor(queries), support, refinement)).entries())
      rows[queries[i]] = row;
  }
  return weightedSum([inductive, stack(rows, support.way)], refinement.weights);
}

/** `inductive` has a matrix for each episode, and `kernelAt` gives the kernel of some val images. */
export function chooseRefinement(
  val: ValEpisodes,
  inductive: readonly Matrix[],
  kernelAt: (places: readonly number[]) => Matrix,
): Refinement | undefined {
  const trial = val.episodes.slice(0, TRIAL_EPISODES);
  const kernels = trial.map(({ shots, queries }) => kernelAt([...shots, ...queries]));
  let best: { loss: number; refinement?: Refinement } = {
    loss: val.weigh([inductive], trial.length).loss * (1 - LEAST_IMPROVEMENT),
  };
  for (const isBalanced of [false, true]) {
    for (const sharpness of SHARPNESSES) {
      const refined = trial.map(({ support }, e) =>
        softKMeans(kernels[e], support, { sharpness, isBalanced }),
      );
      const { weights, loss } = val.weigh([inductive, refined], trial.length);
      if (loss < best.loss) best = { loss, refinement: { sharpness, isBalanced, weights } };
    }
  }
  return best.refinement;
}
