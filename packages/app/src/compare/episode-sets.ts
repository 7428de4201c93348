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
  const most = classes && imagesIn(classes).length;
  return {
    shape,
    count,
    classes,
    images: once(() => imagesOf(episodes, most)),
    [Symbol.iterator]: () => episodes[Symbol.iterator](),
  };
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
  const fittedFor = { way, shot: 5, query: 15 };
  return { ...setOf(episodes, fittedFor, count), ranges: rangesOf(episodes) };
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

export function classesOf(set: EpisodeSet): Split {
  if (set.classes) return set.classes;
  const parts = [...set].flatMap(({ classes, support, queries }) =>
    classes.map((name, label) => ({
      name,
      images: [...support[label], ...queries[label]],
    })),
  );
  return joinedByName(parts);
}

/** Classes of one name become one, with the images of them all. */
export function joinedByName(classes: Split): ImageClass[] {
  const groups = groupBy(classes, ({ name }) => name);
  return [...groups].map(([name, same]) => ({
    name,
    images: [...new Set(imagesIn(same))],
  }));
}
