// The one-shot accuracy that is shown after each epoch. It is only shown: no weight or choice depends on it.
import {
  argmax,
  chunks,
  createRandom,
  type Episode,
  labelsOf,
  Moments,
  type Split,
  sampleEpisodes,
  similarity,
} from '@fewfold/core';
import { render } from './augment.js';
import type { Accuracy } from './checkpoint.js';
import { type ImageFormat, loadImages, type Reading } from './images.js';
import type { Learner } from './learner.js';

const MOST_CLASSES = 100;
const MOST_IMAGES = 1000;
const EPISODES = 500;
const BATCH_SIZE = 64;

/** Names each query after the support image with the largest cosine, on the same episodes at every call. */
export async function validatorOf(
  val: Split,
  format: ImageFormat,
  options: Reading & { readonly way: number; readonly fitSeed: number },
): Promise<(learner: Learner) => Accuracy | null> {
  const split = sampleOf(val, options.fitSeed);
  if (split.length < 2) {
    options.reporter.warn('no accuracy is shown: it needs two val classes with two images each.');
    return () => null;
  }
  const { pixels } = await loadImages('val', split, format, options);
  const rows = new Map(split.flatMap(({ images }) => images).map((image, row) => [image, row]));
  const way = Math.min(options.way, split.length);
  const query = Math.min(5, ...split.map(({ images }) => images.length - 1));
  const random = createRandom(options.fitSeed, 'pretrain/validation-episodes');
  const episodes = [...sampleEpisodes(split, { way, shot: 1, query }, EPISODES, random)];
  return (learner) => {
    const embeddings = chunks(pixels, BATCH_SIZE).flatMap((batch) => learner.embed(render(batch, format)));
    const vectorsOf = (images: Episode['support']) =>
      images.flat().map((image) => embeddings[rows.get(image) as number]);
    const moments = new Moments();
    for (const { support, queries } of episodes) {
      const scores = similarity(vectorsOf(queries), vectorsOf(support), { distance: 'cosine' });
      const right = labelsOf(queries).filter((label, row) => argmax(scores, row) === label);
      moments.add(right.length / scores.rows);
    }
    return { way, accuracy: moments.mean, ci95: moments.ci95 };
  };
}

/** A part of `val` that is quick to embed. */
function sampleOf(val: Split, fitSeed: number): Split {
  const random = createRandom(fitSeed, 'pretrain/validation-images');
  const some = <T>(items: readonly T[], most: number) => random.shuffle([...items]).slice(0, most);
  const usable = val.filter(({ images }) => images.length >= 2);
  const classes = some(usable, MOST_CLASSES);
  return classes.map(({ name, images }) => ({ name, images: some(images, MOST_IMAGES / classes.length) }));
}
