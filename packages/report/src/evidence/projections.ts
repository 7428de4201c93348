import {
  createRandom,
  type Encoder,
  type Episode,
  flatten,
  type ImageRef,
  labelsOf,
  meanOf,
  UnsupportedTaskError,
  unit,
} from '@fewfold/core';
import { tsne } from './tsne.js';

/** As many classes as colours can tell apart. */
const CLASSES = 10;
const IMAGES_PER_CLASS = 30;

export interface UsedEncoder {
  readonly encoder: Encoder;
  /** The scorers that use it. */
  readonly users: readonly string[];
}

export interface Projections {
  readonly classes: readonly string[];
  /** The class of each image. */
  readonly labels: readonly number[];
  readonly perplexity: number;
  /** `places` is missing for an encoder that cannot take this many images at once. */
  readonly maps: readonly (UsedEncoder & { readonly places?: readonly [number, number][] })[];
}

/** The same test images, as each encoder arranges them. */
export async function project(
  encoders: readonly UsedEncoder[],
  episodes: Iterable<Episode>,
  seed: number,
): Promise<Projections> {
  const sample = firstClasses(episodes);
  const groups = [...sample.values()].map((images) => [...images]);
  const images = flatten(groups);
  const perplexity = Math.max(1, Math.min(30, Math.floor((images.length - 1) / 3)));
  const maps: Projections['maps'][number][] = [];
  for (const used of encoders) {
    try {
      const vectors = await used.encoder.borrow(images);
      // As the control compares them. Lengths vary widely in a classifier's embeddings, and would hide its classes.
      const centre = meanOf(vectors);
      const directions = vectors.map((vector) => unit(vector, centre));
      maps.push({ ...used, places: tsne(directions, perplexity, createRandom(seed, 't-SNE')) });
    } catch (error) {
      if (!(error instanceof UnsupportedTaskError)) throw error;
      maps.push(used);
    }
  }
  return { classes: [...sample.keys()], labels: labelsOf(groups), perplexity, maps };
}

/** Episodes are drawn at random, so the first classes and images that they hold are a fair sample. */
function firstClasses(episodes: Iterable<Episode>): Map<string, Set<ImageRef>> {
  const sample = new Map<string, Set<ImageRef>>();
  for (const { classes, support, queries } of episodes) {
    classes.forEach((name, label) => {
      if (!sample.has(name) && sample.size < CLASSES) sample.set(name, new Set());
      const images = sample.get(name);
      if (!images) return;
      for (const image of [...support[label], ...queries[label]]) {
        if (images.size < IMAGES_PER_CLASS) images.add(image);
      }
    });
  }
  return sample;
}
