/** The one-shot accuracy that is shown after each epoch. It is only shown: no weight or choice depends on it. */
import {
  argmax,
  chunks,
  createRandom,
  flatten,
  labelsOf,
  type Matrix,
  Moments,
  rowsOf,
  type Split,
  sampleEpisodes,
  similarity,
  type Vector,
} from '@fewfold/core';
import { render, UNCHANGED } from './augment.js';
import type { ImageSet, Normalisation } from './images.js';

const MOST_CLASSES = 100;
const MOST_IMAGES = 1000;
const EPISODES = 500;
const BATCH_SIZE = 64;

interface Embedder {
  embed(pixels: Float32Array): Matrix;
}

export interface Accuracy {
  readonly way: number;
  readonly accuracy: number;
  readonly ci95: number;
}

/** A part of `val` that is quick to embed, or no classes where no episode can be drawn. */
export function validationSample(val: Split, fitSeed: number): Split {
  const random = createRandom(fitSeed, 'pretrain/validation-images');
  const some = <T>(items: readonly T[], most: number) => random.shuffle([...items]).slice(0, most);
  const usable = val.filter(({ images }) => images.length >= 2);
  const classes = usable.length < 2 ? [] : some(usable, MOST_CLASSES);
  return classes.map(({ name, images }) => ({ name, images: some(images, MOST_IMAGES / classes.length) }));
}

/** Names each query after the support image with the largest cosine, on the same episodes at every call. */
export function oneShotAccuracy(
  learner: Embedder,
  split: Split,
  images: ImageSet & Normalisation,
  { way: mostWay, fitSeed }: { way: number; fitSeed: number },
): Accuracy {
  const embeddings = embedAll(learner, images);
  const byImage = new Map(flatten(split.map((each) => each.images)).map((ref, i) => [ref, embeddings[i]]));
  const way = Math.min(mostWay, split.length);
  const query = Math.min(5, ...split.map((each) => each.images.length - 1));
  const random = createRandom(fitSeed, 'pretrain/validation-episodes');
  const moments = new Moments();
  for (const { support, queries } of sampleEpisodes(split, { way, shot: 1, query }, EPISODES, random)) {
    const [keys, asked] = [support, queries].map((refs) =>
      flatten(refs).map((ref) => byImage.get(ref) as Vector),
    );
    const scores = similarity(asked, keys, { distance: 'cosine' });
    moments.add(labelsOf(queries).filter((label, row) => argmax(scores, row) === label).length / scores.rows);
  }
  return { way, accuracy: moments.mean, ci95: moments.ci95 };
}

function embedAll(learner: Embedder, images: ImageSet & Normalisation): Vector[] {
  const embeddings: Vector[] = [];
  for (const batch of chunks(images.pixels, BATCH_SIZE)) {
    const pixels = new Float32Array(batch.length * batch[0].length);
    for (const [row, image] of batch.entries())
      render(image, UNCHANGED, images, pixels.subarray(row * image.length));
    embeddings.push(...rowsOf(learner.embed(pixels)));
  }
  return embeddings;
}
