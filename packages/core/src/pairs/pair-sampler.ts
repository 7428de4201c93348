import type { ImageRef, Split } from '../contracts.js';
import { pick } from '../episodes/episodes.js';
import type { Random } from '../numeric/random.js';

/** One question for a pair classifier: does the query belong with these support images? */
export interface TrainingPair {
  readonly isSame: boolean;
  readonly query: ImageRef;
  readonly support: readonly ImageRef[];
  /** The query's class and one other: the support's, or a random one where the support's is the query's. */
  readonly classes: readonly [number, number];
}

/** Each class in turn gives a same-class pair, then a pair with another class. Classes need two images. */
export function samplePairs(train: Split, count: number, maxShot: number, random: Random): TrainingPair[] {
  const draw = (label: number, wanted: number): ImageRef[] =>
    pick(train[label].images, random.sample(train[label].images.length, wanted));
  return Array.from({ length: count }, (_, pair): TrainingPair => {
    const own = (pair >> 1) % train.length;
    const other = (own + 1 + random.int(train.length - 1)) % train.length;
    const isSame = pair % 2 === 0;
    // Log-uniform, because one shot differs from two far more than nine do from ten.
    const shot = Math.floor((maxShot + 1) ** random.next());
    // Both kinds of pair get the same limit, so that the shot says nothing about the answer.
    const size = Math.min(shot, train[own].images.length - 1, train[other].images.length - 1);
    const [query, ...support] = isSame ? draw(own, 1 + size) : [...draw(own, 1), ...draw(other, size)];
    return { isSame, query, support, classes: [own, other] };
  });
}
