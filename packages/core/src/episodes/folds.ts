import type { Split } from '../contracts.js';
import type { Random } from '../numeric/random.js';
import type { Episode } from './episodes.js';

/**
 * Cross-validation over images: each fold is an episode of every class, and each image is a query once. A class's
 * only image is never held out. Classes of equal size keep equal shots.
 */
export function foldsOf(classes: Split, most: number, random: Random): Episode[] {
  const shuffled = classes.map(({ images }) => random.shuffle([...images]));
  const count = Math.min(
    most,
    shuffled.reduce((largest, { length }) => Math.max(largest, length), 0),
  );
  return Array.from({ length: count < 2 ? 0 : count }, (_, fold) => {
    const part = (heldOut: boolean) =>
      shuffled.map((images) =>
        images.filter((_, i) => (images.length > 1 && i % count === fold) === heldOut),
      );
    return { classes: classes.map(({ name }) => name), support: part(false), queries: part(true) };
  });
}
