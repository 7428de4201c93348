import type { ImageRef, Split } from '../contracts.js';
import type { Random } from '../numeric/random.js';
import { memo } from '../system/memo.js';
import { type Episode, flatten } from './episodes.js';

/** Leads from an image to the one that stands for its group of look-alikes. An image that is absent stands alone. */
export type Groups = ReadonlyMap<ImageRef, ImageRef>;

export function inGroups(images: readonly ImageRef[], groups?: Groups): ImageRef[][] {
  const members = new Map<ImageRef, ImageRef[]>();
  for (const image of images) memo(members, groups?.get(image) ?? image, () => []).push(image);
  return [...members.values()];
}

/**
 * Cross-validation over images: each fold is an episode of every class, and each image is a query once, together with
 * its group. A class's only group is never held out. Without groups, classes of equal size keep equal shots.
 */
export function foldsOf(classes: Split, most: number, random: Random, groups?: Groups): Episode[] {
  const grouped = classes.map(({ images }) =>
    random.shuffle(inGroups(images, groups)).sort((a, b) => b.length - a.length),
  );
  const count = Math.min(
    most,
    grouped.reduce((largest, { length }) => Math.max(largest, length), 0),
  );
  if (count < 2) return [];
  // Each group goes to the fold that has least of its class so far.
  const places = grouped.map((ofClass) => {
    const filled = new Array<number>(count).fill(0);
    return ofClass.map(({ length }) => {
      const fold = filled.reduce((least, size, i) => (size < filled[least] ? i : least), 0);
      filled[fold] += length;
      return ofClass.length > 1 ? fold : -1;
    });
  });
  return Array.from({ length: count }, (_, fold) => {
    const part = (heldOut: boolean) =>
      grouped.map((ofClass, label) =>
        flatten(ofClass.filter((_, i) => (places[label][i] === fold) === heldOut)),
      );
    return { classes: classes.map(({ name }) => name), support: part(false), queries: part(true) };
  });
}
