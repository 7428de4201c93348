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
import { choose } from '@fewfold/select/toolkit';
import { balanced, softKMeans } from '../transductive/arithmetic.js';
import { weightedSum } from './combine.js';
import type { HeldOut } from './held-out.js';
import type { Ingredient } from './ingredients.js';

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
const TRIED_EPISODES = 150;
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
  const used = ingredients.flatMap(({ kind }, k) =>
    weights[k] > 0 && !['distance', 'hubness', 'read-out'].includes(kind) ? k : [],
  );
  if (used.length === 0) return similarity(vectors[0], vectors[0], { distance: 'cosine' });
  const total = used.reduce((sum, k) => sum + weights[k], 0);
  return weightedSum(
    used.map((k) => similarity(vectors[k], vectors[k], { distance: 'dot' })),
    used.map((k) => weights[k] / total),
  );
}

/** [queries, way]. The kernel's points are the shots, then the queries. A centre is kept as its mix of the points. */
function refined(
  kernel: Matrix,
  support: SupportSet,
  { sharpness, isBalanced }: Omit<Refinement, 'weights'>,
): Matrix {
  const [points, shots, { way }] = [rowsOf(kernel), support.labels.length, support];
  const sharesOf = (logits: Matrix) => (isBalanced ? balanced(logits, 1e-2) : softmaxRows(logits));
  const logitsOf = (mixtures: Matrix): Matrix => {
    const mixes = rowsOf(mixtures);
    const dots = similarity(points, mixes, { distance: 'dot' }).data; // [points, way]
    const lengths = mixes.map(
      (mix, label) =>
        Math.sqrt(mix.reduce((sum, share, point) => sum + share * dots[point * way + label], 0)) || 1,
    );
    return matrix(
      points.length - shots,
      way,
      (query, label) => (sharpness * dots[(shots + query) * way + label]) / lengths[label],
    );
  };
  const shares = sharesOf(softKMeans(support, points.length - shots, ROUNDS, logitsOf, sharesOf));
  return { ...shares, data: shares.data.map((share) => Math.log(share + 1e-9)) };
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
    for (const [i, row] of rowsOf(refined(kernelFor(queries), support, refinement)).entries())
      rows[queries[i]] = row;
  }
  return weightedSum([inductive, stack(rows, support.way)], refinement.weights);
}

/** `inductiveIn` gives an episode's scores as they will be refined, and `kernelAt` the kernel of some val images. */
export async function chooseRefinement(
  val: HeldOut,
  inductiveIn: (episode: number) => Promise<Matrix>,
  kernelAt: (places: readonly number[]) => Matrix,
): Promise<Refinement | undefined> {
  const episodes = val.episodes.slice(0, TRIED_EPISODES);
  const inductive = await Promise.all(episodes.map((_, e) => inductiveIn(e)));
  const kernels = episodes.map(({ shots, queries }) => kernelAt([...shots, ...queries]));
  const weighed = (form?: Omit<Refinement, 'weights'>) =>
    val.weigh(
      form ? [inductive, episodes.map(({ support }, e) => refined(kernels[e], support, form))] : [inductive],
    );
  const forms = [false, true].flatMap((isBalanced) =>
    SHARPNESSES.map((sharpness) => ({ sharpness, isBalanced })),
  );
  const form = await choose([undefined, ...forms], (each) => weighed(each).loss, LEAST_IMPROVEMENT);
  return form && { ...form, weights: weighed(form).weights };
}
