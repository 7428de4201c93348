import {
  type ComparisonRun,
  createRandom,
  type Episode,
  flatten,
  groupBy,
  type ImageClass,
  type ImageRef,
  imagesOf,
  listSome,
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
  /** The classes that they are drawn from. A file does not say. */
  readonly classes?: Split;
}

function setOf(episodes: Iterable<Episode>, shape: TaskShape, count: number, classes?: Split): EpisodeSet {
  const images = once(() => imagesOf(episodes, classes && imagesIn(classes).length));
  return { shape, count, classes, images, [Symbol.iterator]: () => episodes[Symbol.iterator]() };
}

export function drawnSet(classes: Split, shape: TaskShape, count: number, workspace: Workspace): EpisodeSet {
  const { seed, reporter } = workspace;
  const room = classes.reduce((least, { images }) => Math.min(least, images.length), Infinity) - shape.shot;
  if (shape.dirichlet && room < Math.min(3, shape.way) * shape.query) {
    reporter.warn(
      `a test class has room for only ${room} queries, so episodes are more balanced than Dirichlet(${shape.dirichlet}) would make them. Lower --query.`,
    );
  }
  const draw = () => sampleEpisodes(classes, shape, count, createRandom(seed, 'test episodes'));
  return setOf({ [Symbol.iterator]: draw }, shape, count, classes);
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

/** Episodes of one way and shot make a run. */
export function runKeyOf(episode: Episode): string {
  const { way, shot } = shapeOf(episode);
  return `${way}/${shot}`;
}

export function groupByShape(episodes: readonly Episode[]): EpisodeSet[] {
  const groups = [...groupBy(episodes, runKeyOf).values()];
  return groups.map((group) => setOf(group, shapeOf(group[0]), group.length));
}

/** Tasks of unequal shape as one run. The fit is the same whichever are drawn, so that `--seed` cannot change it. */
export function pooledSet(episodes: Iterable<Episode>, way: number, count: number): EpisodeSet {
  return { ...setOf(episodes, { way, shot: 5, query: 15 }, count), ranges: rangesOf(episodes) };
}

export function rangesOf(episodes: Iterable<Episode>): Ranges {
  const shapes: TaskShape[] = [];
  const shots = new Set<number>();
  for (const episode of episodes) {
    shapes.push(shapeOf(episode));
    for (const { length } of episode.support) shots.add(length);
  }
  const [ways, medianShots, queries] = (['way', 'shot', 'query'] as const).map((key) =>
    shapes.map((shape) => shape[key]),
  );
  return {
    way: quantile(ways, 0.5),
    shot: quantile(medianShots, 0.5),
    query: quantile(queries, 0.5),
    shapes: { way: [quantile(ways, 0), quantile(ways, 1)], shot: [Math.min(...shots), Math.max(...shots)] },
  };
}

export function classesOf(set: EpisodeSet): Split {
  const within = ({ classes, support, queries }: Episode): Split =>
    classes.map((name, label) => ({ name, images: [...support[label], ...queries[label]] }));
  return set.classes ?? joinedByName([...set].flatMap(within));
}

/** Classes of one name become one, with the images of them all. */
export function joinedByName(classes: Split): ImageClass[] {
  const groups = groupBy(classes, ({ name }) => name);
  return [...groups].map(([name, same]) => ({ name, images: [...new Set(imagesIn(same))] }));
}
