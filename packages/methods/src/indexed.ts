import type { Episode, ImageRef, SupportSet } from '@fewfold/core/toolkit';

export interface IndexedEpisode {
  /** Without its images, which could not be sent to a thread. */
  readonly support: SupportSet;
  /** Places in the list of images. */
  readonly shots: readonly number[];
  readonly queries: readonly number[];
  readonly labels: readonly number[];
}

/** The episodes' images, each once, and the episodes as places among them. It stops once it has over `most` images. */
export function indexed(
  all: readonly Episode[],
  most = Infinity,
): { images: ImageRef[]; episodes: IndexedEpisode[] } {
  const places = new Map<ImageRef, number>();
  const placeOf = (image: ImageRef) => places.get(image) ?? places.set(image, places.size).size - 1;
  const labelsOf = (classes: Episode['support']) =>
    classes.flatMap((images, label) => images.map(() => label));
  const episodes: IndexedEpisode[] = [];
  for (const { support, queries } of all) {
    if (places.size > most) break;
    episodes.push({
      support: { way: support.length, images: [], labels: labelsOf(support) },
      shots: support.flat().map(placeOf),
      queries: queries.flat().map(placeOf),
      labels: labelsOf(queries),
    });
  }
  return { images: [...places.keys()], episodes };
}

export function at<T>(items: readonly T[], places: readonly number[]): T[] {
  return places.map((place) => items[place]);
}
