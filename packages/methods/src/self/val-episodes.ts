import type { Episode, ImageRef, Matrix, SupportSet, Vector } from '@fewfold/core/toolkit';
import { fitLogitWeights } from '@fewfold/select/toolkit';
import { adaptBy, type Ingredient } from './ingredients.js';

/** Enough for a few dozen weights. It bounds the passes that a large `val` would cost for each view. */
const MOST_IMAGES = 6000;

export interface IndexedEpisode {
  /** Without its images, which could not be sent to a thread. */
  readonly support: SupportSet;
  /** Places in the list of images. */
  readonly shots: readonly number[];
  readonly queries: readonly number[];
  readonly labels: readonly number[];
  readonly classes: readonly string[];
}

/** The images of the first episodes, each once, and those episodes as places among them. */
export function indexed(all: readonly Episode[]): { images: ImageRef[]; episodes: IndexedEpisode[] } {
  const places = new Map<ImageRef, number>();
  const placeOf = (image: ImageRef) => places.get(image) ?? places.set(image, places.size).size - 1;
  const labelsOf = (classes: Episode['support']) =>
    classes.flatMap((images, label) => images.map(() => label));
  const episodes: IndexedEpisode[] = [];
  for (const { classes, support, queries } of all) {
    if (places.size > MOST_IMAGES) break;
    episodes.push({
      support: { way: classes.length, images: [], labels: labelsOf(support) },
      shots: support.flat().map(placeOf),
      queries: queries.flat().map(placeOf),
      labels: labelsOf(queries),
      classes,
    });
  }
  return { images: [...places.keys()], episodes };
}

/** The validation episodes, on which every choice is made. */
export class ValEpisodes {
  constructor(readonly episodes: readonly IndexedEpisode[]) {}

  /** One matrix for each episode, from one vector for each image. */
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
