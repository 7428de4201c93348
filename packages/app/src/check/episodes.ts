import {
  type CheckSubject,
  createRandom,
  type Split,
  sampleEpisodes,
  type TaskShape,
  type Traits,
} from '@fewfold/core';
import { imageFromRaster } from '@fewfold/datasets';

const EPISODES = 60;

/** A small task that the scorer can run. Shot differs from way and from 1, or a wrong row order would not show. */
export function shapeToCheck(traits: Traits, asked: Partial<TaskShape>): TaskShape {
  const way = asked.way ?? traits.way ?? 4;
  return {
    way,
    shot: asked.shot ?? traits.shot ?? 2,
    query: traits.totalQueries ? Math.ceil(traits.totalQueries / way) : 3,
  };
}

/** Episodes from the first of `splits` that is large enough, or else from made-up images. */
export function episodesToCheck(
  splits: readonly (Split | undefined)[],
  shape: TaskShape,
  seed: number,
  totalQueries?: number,
): Pick<CheckSubject, 'episodes' | 'isRealData'> {
  const size = shape.shot + shape.query;
  const real = splits
    .map((split = []) => split.filter(({ images }) => images.length >= size))
    .find(({ length }) => length >= shape.way);
  const classes = real ?? blotches(shape.way + 1, size);
  const drawn = sampleEpisodes(classes, shape, real ? EPISODES : 3, createRandom(seed, 'check'));
  const limit = totalQueries ?? shape.way * shape.query;
  const episodes = [...drawn].map((episode) => ({
    ...episode,
    queries: episode.queries.map((queries, label) =>
      queries.slice(0, Math.max(0, limit - label * shape.query)),
    ),
  }));
  return { episodes, isRealData: real !== undefined };
}

/** Coarse random colours, which every filter and crop leaves distinct. */
function blotches(classes: number, size: number): Split {
  const random = createRandom(0, 'made-up images');
  const image = () => {
    const colours = Uint8Array.from({ length: 8 * 8 * 3 }, () => random.int(256));
    const data = new Uint8Array(256 * 256 * 3).map(
      (_, i) => colours[(Math.floor(i / (768 * 32)) * 8 + Math.floor((i % 768) / 96)) * 3 + (i % 3)],
    );
    return imageFromRaster({ width: 256, height: 256, channels: 3, data }, '(made up)');
  };
  return Array.from({ length: classes }, (_, label) => ({
    name: `${label}`,
    images: Array.from({ length: size }, image),
  }));
}
