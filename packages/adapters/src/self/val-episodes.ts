import {
  type Episode,
  fitLogitWeights,
  type ImageRef,
  type Matrix,
  type SupportSet,
  type Vector,
} from '@fewfold/core/toolkit';
import { adaptBy, type Ingredient } from './ingredients.js';

/** Enough for a few dozen weights. It bounds the passes that a large `val` would cost for each view. */
const MOST_IMAGES = 6000;

interface IndexedEpisode {
  readonly support: SupportSet;
  /** Places in `images`. */
  readonly shots: readonly number[];
  readonly queries: readonly number[];
  readonly labels: readonly number[];
  readonly classes: readonly string[];
}

/** The validation episodes, on which every choice is made. */
export class ValEpisodes {
  readonly images: readonly ImageRef[];
  readonly episodes: IndexedEpisode[] = [];

  constructor(episodes: readonly Episode[]) {
    const places = new Map<ImageRef, number>();
    const placeOf = (image: ImageRef) => places.get(image) ?? places.set(image, places.size).size - 1;
    const labelsOf = (classes: Episode['support']) =>
      classes.flatMap((images, label) => images.map(() => label));
    for (const { classes, support, queries } of episodes) {
      if (places.size > MOST_IMAGES) break;
      this.episodes.push({
        support: { way: classes.length, images: support.flat(), labels: labelsOf(support) },
        shots: support.flat().map(placeOf),
        queries: queries.flat().map(placeOf),
        labels: labelsOf(queries),
        classes,
      });
    }
    this.images = [...places.keys()];
  }

  /** One matrix for each episode, from one vector for each of `images`. */
  scoresBy(ingredient: Ingredient, vectors: readonly Vector[]): Matrix[] {
    const at = (places: readonly number[]) => places.map((place) => vectors[place]);
    return this.episodes.map(({ support, shots, queries }) =>
      adaptBy(ingredient, at(shots), support)(at(queries)),
    );
  }

  /** The non-negative weights of greatest likelihood for scores of [ingredient][episode], and the loss there, on the first `episodes`. */
  weigh(scores: readonly (readonly Matrix[])[], episodes?: number): { weights: number[]; loss: number } {
    return fitLogitWeights(
      this.episodes
        .slice(0, episodes)
        .map(({ labels }, e) => ({ labels, logits: scores.map((each) => each[e]) })),
    );
  }

  /** In nats per query, of the cosine between unit vectors. */
  lossOfCosine(vectors: readonly Vector[]): number {
    return this.weigh([this.scoresBy({ source: '', kind: 'cosine' }, vectors)]).loss;
  }
}
