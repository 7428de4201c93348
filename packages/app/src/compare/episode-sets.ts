import {
  type ComparisonRun,
  createRandom,
  type Episode,
  flatten,
  groupBy,
  type ImageRef,
  imagesOf,
  listSome,
  memo,
  once,
  quantile,
  type Split,
  sampleEpisodes,
  shapeOf,
  type TaskShape,
} from '@fewfold/core';
import { readEpisodes } from '@fewfold/datasets';
import { imagesIn } from '../workspace/data.js';
import type { Workspace } from '../workspace/workspace.js';

/** The median shape of unequal tasks, and how far they range. */
type Ranges = TaskShape & Required<Pick<ComparisonRun, 'shapes'>>;

/** The episodes of one run. They can be gone through any number of times, and are the same each time. */
export interface EpisodeSet extends Iterable<Episode> {
  readonly target?: string;
  /** What scorers and weights are fitted for. It is the episodes' shape too, unless there are `ranges`. */
  readonly shape: TaskShape;
  readonly ranges?: Ranges;
  readonly count: number;
  images(): ImageRef[];
  /** The classes that they come from. */
  classes(): Split;
}

export function drawnSet(
  classes: Split,
  shape: TaskShape,
  count: number,
  { seed, reporter }: Workspace,
): EpisodeSet {
  const room = classes.reduce(
    (least, { images }) => Math.min(least, images.length - shape.shot),
    Number.POSITIVE_INFINITY,
  );
  if (shape.dirichlet && room < Math.min(3, shape.way) * shape.query) {
    reporter.warn(
      `a test class has room for only ${room} queries, so episodes are more balanced than Dirichlet(${shape.dirichlet}) would make them. Lower --query.`,
    );
  }
  const draw = () => sampleEpisodes(classes, shape, count, createRandom(seed, 'test episodes'));
  return {
    shape,
    count,
    [Symbol.iterator]: draw,
    images: once(() => imagesOf(draw(), imagesIn(classes).length)),
    classes: () => classes,
  };
}

/** The episodes of a file. Where the dataset has no splits, nothing will be fitted on their classes. */
export async function frozenEpisodes({ data, reporter }: Workspace, path: string): Promise<Episode[]> {
  const episodes = readEpisodes(path, await data.dataset());
  const names = new Set(episodes.flatMap(({ classes }) => classes));
  const used = new Set(imagesOf(episodes));
  data.holdOut(({ name, images }) => names.has(name) || images.some((image) => used.has(image)));
  const leaky = episodes.flatMap(({ support, queries }, i) => {
    const shots = new Set(flatten(support));
    return flatten(queries).some((query) => shots.has(query)) ? `${i + 1}` : [];
  });
  if (leaky.length > 0)
    reporter.warn(
      `in episode ${listSome(leaky, 5)} an image is both support and query, which inflates accuracy.`,
    );
  return episodes;
}

export function groupByShape(episodes: readonly Episode[]): EpisodeSet[] {
  const groups = groupBy(episodes, (episode) => {
    const { way, shot } = shapeOf(episode);
    return `${way}/${shot}`;
  });
  return [...groups.values()].map((group) => ({
    shape: shapeOf(group[0]),
    count: group.length,
    [Symbol.iterator]: () => group.values(),
    images: once(() => imagesOf(group)),
    classes: () => classesOf(group),
  }));
}

/** Tasks of unequal shape as one run. The fit is the same whichever are drawn, so that `--seed` cannot change it. */
export function pooledSet(episodes: Iterable<Episode>, way: number): EpisodeSet {
  return {
    shape: { way, shot: 5, query: 15 },
    ranges: rangesOf(episodes),
    count: Array.from(episodes, () => null).length,
    [Symbol.iterator]: () => episodes[Symbol.iterator](),
    images: once(() => imagesOf(episodes)),
    classes: () => classesOf(episodes),
  };
}

export function episodesIn(sets: readonly EpisodeSet[]): Episode[] {
  return sets.flatMap((set) => [...set]);
}

export function rangesOf(episodes: Iterable<Episode>): Ranges {
  const shapes: TaskShape[] = [];
  const shots = new Set<number>();
  for (const episode of episodes) {
    shapes.push(shapeOf(episode));
    for (const { length } of episode.support) shots.add(length);
  }
  const at = (share: number, key: 'way' | 'shot' | 'query') =>
    quantile(
      shapes.map((shape) => shape[key]),
      share,
    );
  return {
    way: at(0.5, 'way'),
    shot: at(0.5, 'shot'),
    query: at(0.5, 'query'),
    shapes: { way: [at(0, 'way'), at(1, 'way')], shot: [Math.min(...shots), Math.max(...shots)] },
  };
}

function classesOf(episodes: Iterable<Episode>): Split {
  const found = new Map<string, Set<ImageRef>>();
  for (const { classes, support, queries } of episodes) {
    for (const [label, name] of classes.entries()) {
      for (const image of [...support[label], ...queries[label]])
        memo(found, name, () => new Set()).add(image);
    }
  }
  return [...found].map(([name, images]) => ({ name, images: [...images] }));
}
