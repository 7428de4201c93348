// The weights of the read-outs, from a support set alone: the prior, moved as far as the set's own folds warrant.
import {
  byClass,
  type Episode,
  type ImageRef,
  type Matrix,
  type SupportSet,
  type Vector,
} from '@fewfold/core/toolkit';
import { foldsOf } from '@fewfold/select/toolkit';
import { indexed } from '../indexed.js';
import { dot } from '../products.js';
import { weightedSum } from './combine.js';
import { byEpisode, HeldOut } from './held-out.js';
import type { Ingredient } from './ingredients.js';

/** The cost of moving the prior's sharpness by a factor of two, and one weight by 1, in nats. */
const [SHARPNESS_COST, WEIGHT_COST] = [0.3, 0.15];
/** Scores at chance would get no sharpness, and then no weight could move. */
const LEAST_SHARPNESS = 0.3;
const FOLDS = 5;

/** `scores` are [read-out][fold]. `sharpness` is what the prior is expected to be multiplied by, to give logits. */
export function weighOnFolds(
  folds: HeldOut,
  scores: readonly (readonly Matrix[])[],
  prior: readonly number[],
  sharpness = 1,
): number[] {
  if (folds.episodes.length === 0) return prior.map((weight) => sharpness * weight);
  // First the sharpness, or else a prior that is merely too flat would pull every weight off its proportion.
  const blend = byEpisode(scores).map((each) => weightedSum(each, prior));
  const expected = { weights: [sharpness], strength: SHARPNESS_COST / sharpness ** 2 };
  const [fitted] = folds.weigh([blend], expected).weights;
  const scale = Math.max(fitted, LEAST_SHARPNESS * sharpness);
  const scaled = prior.map((weight) => scale * weight);
  const { weights } = folds.weigh(scores, { weights: scaled, strength: WEIGHT_COST / scale ** 2 });
  return weights.some((weight) => weight > 0) ? weights : scaled;
}

/** Each read-out's scores on some of these folds, of at most `most` images each. `vectorsOf` gives [read-out][image]. */
export function scoreFolds(
  readouts: readonly Ingredient[],
  all: readonly Episode[],
  vectorsOf: (images: readonly ImageRef[]) => readonly (readonly Vector[])[],
  most: number,
) {
  const { images, episodes } = indexed(trimmed(all, most));
  const [folds, vectors] = [new HeldOut(episodes), vectorsOf(images)];
  return { folds, scores: readouts.map((each, k) => folds.scoresBy(each, vectors[k])) };
}

/** A dozen weights need few images, and whitening costs the cube of their number. */
function trimmed(folds: readonly Episode[], most: number): Episode[] {
  const kept: Episode[] = [];
  let asked = 0;
  for (const fold of folds) {
    const every = Math.ceil((4 * fold.classes.length) / most);
    const some = <T>(items: readonly T[]) => items.filter((_, label) => label % every === 0);
    const classes = some(fold.classes);
    const first = (side: Episode['support'], total: number) =>
      some(side).map((images) => images.slice(0, Math.ceil(total / classes.length)));
    const queries = first(fold.queries, most / 4);
    const count = queries.flat().length;
    if (count > 0 && asked < most / 2) kept.push({ classes, support: first(fold.support, most), queries });
    asked += count;
  }
  return kept;
}

/** Folds that follow from the images' embeddings alone, so that the order of a support set changes no score. */
export function foldsOfTask(support: SupportSet, embeddings: readonly Vector[]): Episode[] {
  const keyed = support.images.map((image, i) => ({ image, key: dot(embeddings[i], embeddings[i]) }));
  const classes = byClass(keyed, support)
    .map((own) => own.sort((a, b) => a.key - b.key))
    .sort((a, b) => a[0].key - b[0].key);
  return foldsOf(
    classes.map((own, label) => ({ name: `${label}`, images: own.map(({ image }) => image) })),
    FOLDS,
  );
}
