// Splits a support set into folds. The other splitter, for validation classes, is in validator.ts.
import {
  type Episode,
  groupBy,
  groupOf,
  type ImageRef,
  InputError,
  memo,
  type Random,
  type Split,
} from '@fewfold/core';

/** Leads from an image to the one that stands for its group. An image that is absent stands alone. */
export type Groups = ReadonlyMap<ImageRef, ImageRef>;

/** The fold of a group that always stays in the support set. */
const NEVER = -1;

/** A group that the dataset declares, such as a patient, counts before one of look-alikes. */
function keyOf(image: ImageRef, groups?: Groups): ImageRef | string {
  const leader = groups?.get(image) ?? image;
  return groupOf(image) ?? groupOf(leader) ?? leader;
}

export function inGroups(images: readonly ImageRef[], groups?: Groups): ImageRef[][] {
  return [...groupBy(images, (image) => keyOf(image, groups)).values()];
}

/**
 * Cross-validation over images, in at most `most` folds. Each fold is an episode of every class, and each image is a
 * query once, together with its whole group, which may span classes. A group stays in the support set where a class
 * would be empty without it. With no `random`, the images are dealt out in their order.
 */
export function foldsOf(classes: Split, most: number, random?: Random, groups?: Groups): Episode[] {
  const grouped = classes.map(({ images }) => {
    const own = inGroups(images, groups);
    return (random?.shuffle(own) ?? own).sort((a, b) => b.length - a.length);
  });
  const largest = grouped.reduce((most, { length }) => Math.max(most, length), 0);
  const count = Math.min(most, largest);
  const places = count < 2 ? new Map() : placesOf(grouped, count, groups);
  const folds = Array.from({ length: count }, (_, fold) => {
    const side = (isHeldOut: boolean) =>
      grouped.map((own) => own.filter((part) => (places.get(part) === fold) === isHeldOut).flat());
    return { classes: classes.map(({ name }) => name), support: side(false), queries: side(true) };
  });
  return folds
    .filter(({ queries }) => queries.some(({ length }) => length > 0))
    .map((fold) => apart(fold, groups));
}

/** The fold of each class's part of each group. A group goes to the fold that has least of its classes so far. */
function placesOf(grouped: readonly ImageRef[][][], count: number, groups?: Groups): Map<ImageRef[], number> {
  const parts = new Map<unknown, { part: ImageRef[]; filled: number[]; size: number }[]>();
  for (const own of grouped) {
    const [filled, size] = [new Array<number>(count).fill(0), own.flat().length];
    for (const part of own) memo(parts, keyOf(part[0], groups), () => []).push({ part, filled, size });
  }
  const places = new Map<ImageRef[], number>();
  for (const group of parts.values()) {
    let [place, least] = [NEVER, Number.POSITIVE_INFINITY];
    for (let fold = 0; fold < count; fold++) {
      const emptiesClass = group.some(({ part, filled, size }) => filled[fold] + part.length === size);
      const crowding = group.reduce((sum, { filled, size }) => sum + filled[fold] / size, 0);
      if (!emptiesClass && crowding < least) [place, least] = [fold, crowding];
    }
    for (const { part, filled } of group) {
      places.set(part, place);
      if (place !== NEVER) filled[place] += part.length;
    }
  }
  return places;
}

/** The episode itself. Every held-out task passes through here, and one with an image or group on both sides fails. */
export function apart(episode: Episode, groups?: Groups): Episode {
  const leaderOf = (image: ImageRef) => keyOf(image, groups);
  const learnt = new Set(episode.support.flatMap((images) => images.map(leaderOf)));
  const label = episode.queries.findIndex((images) => images.some((image) => learnt.has(leaderOf(image))));
  if (label < 0) return episode;
  throw new InputError(
    `an image of the class "${episode.classes[label]}" would be both learnt from and tested on. Is it listed twice?`,
  );
}
