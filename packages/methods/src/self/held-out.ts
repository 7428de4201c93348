import type { Episode, ImageRef, Matrix, SupportSet, Vector } from '@fewfold/core/toolkit';
import { fitLogitWeights, type Prior, type Weighing } from '@fewfold/select/toolkit';
import { headOf, type Ingredient } from './ingredients.js';

/** Enough for a few dozen weights. It bounds the passes that a large `val` would cost for each view. */
const MOST_IMAGES = 6000;

export interface IndexedEpisode {
  /** Without its images, which could not be sent to a thread. */
  readonly support: SupportSet;
  /** Places in the list of images. */
  readonly shots: readonly number[];
  readonly queries: readonly number[];
  readonly labels: readonly number[];
}

/** The images of the first episodes, each once, and those episodes as places among them. */
export function indexed(all: readonly Episode[]): { images: ImageRef[]; episodes: IndexedEpisode[] } {
  const places = new Map<ImageRef, number>();
  const placeOf = (image: ImageRef) => places.get(image) ?? places.set(image, places.size).size - 1;
  const labelsOf = (classes: Episode['support']) =>
    classes.flatMap((images, label) => images.map(() => label));
  const episodes: IndexedEpisode[] = [];
  for (const { support, queries } of all) {
    if (places.size > MOST_IMAGES) break;
    episodes.push({
      support: { way: support.length, images: [], labels: labelsOf(support) },
      shots: support.flat().map(placeOf),
      queries: queries.flat().map(placeOf),
      labels: labelsOf(queries),
    });
  }
  return { images: [...places.keys()], episodes };
}

/** Episodes of `val`, or folds of a support set. Every choice is made on them. */
export class HeldOut {
  constructor(readonly episodes: readonly IndexedEpisode[]) {}

  /** One matrix for each episode, from one vector for each image. */
  scoresBy(ingredient: Ingredient, vectors: readonly Vector[]): Matrix[] {
    const at = (places: readonly number[]) => places.map((place) => vectors[place]);
    return this.episodes.map(({ support, shots, queries }) =>
      headOf(ingredient, at(shots), support).score(at(queries)),
    );
  }

  /** The non-negative weights of greatest likelihood for scores of [ingredient][episode], which may end early. */
  weigh(scores: readonly (readonly Matrix[])[], prior?: Prior): Weighing {
    const logitsIn = (episode: number) => scores.map((each) => each[episode]);
    return fitLogitWeights(
      scores[0].map((_, e) => ({ labels: this.episodes[e].labels, logits: logitsIn(e) })),
      prior,
    );
  }

  /** In nats per query, of the cosine between unit vectors. */
  lossOfCosine(vectors: readonly Vector[]): number {
    return this.weigh([this.scoresBy({ source: '', kind: 'cosine' }, vectors)]).loss;
  }
}
