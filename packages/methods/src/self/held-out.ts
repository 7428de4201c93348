import type { Matrix, Vector } from '@fewfold/core/toolkit';
import { fitLogitWeights, type Prior, type Weighing } from '@fewfold/select/toolkit';
import { at, type IndexedEpisode } from '../indexed.js';
import { headOf, type Ingredient } from './ingredients.js';

/** Episodes of `val`, or folds of a support set. Every choice is made on them. */
export class HeldOut {
  constructor(readonly episodes: readonly IndexedEpisode[]) {}

  /** One matrix for each episode, from one vector for each image. */
  scoresBy(ingredient: Ingredient, vectors: readonly Vector[]): Matrix[] {
    return this.episodes.map(({ support, shots, queries }) =>
      headOf(ingredient, at(vectors, shots), support).score(at(vectors, queries)),
    );
  }

  /** The non-negative weights of greatest likelihood for scores of [ingredient][episode], which may end early. */
  weigh(scores: readonly (readonly Matrix[])[], prior?: Prior): Weighing {
    const episodes = byEpisode(scores).map((logits, e) => ({ labels: this.episodes[e].labels, logits }));
    return fitLogitWeights(episodes, prior);
  }

  /** In nats per query, of the cosine between unit vectors. */
  lossOfCosine(vectors: readonly Vector[]): number {
    return this.weigh([this.scoresBy({ source: '', kind: 'cosine' }, vectors)]).loss;
  }
}

/** From [ingredient][episode] to [episode][ingredient]. */
export function byEpisode(scores: readonly (readonly Matrix[])[]): Matrix[][] {
  return scores[0].map((_, e) => scores.map((each) => each[e]));
}
