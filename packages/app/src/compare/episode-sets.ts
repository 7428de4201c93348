import {
  createRandom,
  type Episode,
  flatten,
  type ImageRef,
  InputError,
  imagesOf,
  listSome,
  memo,
  once,
  type Split,
  sampleEpisodes,
  shapeOf,
  type TaskShape,
  usableClasses,
} from '@fewfold/core';
import { readEpisodes } from '@fewfold/vision';
import { wholeNumber } from '../options/common.js';
import { imagesIn } from '../workspace/data.js';
import type { Workspace } from '../workspace/workspace.js';

export interface EpisodeOptions {
  /** Default 5. */
  readonly way?: number;
  /** One run per shot. Default 1. */
  readonly shot?: number | readonly number[];
  /** Queries per class. Default 15. */
  readonly query?: number;
  /** Default 1000. */
  readonly episodes?: number;
  /** Unbalanced queries: way × query of them, in shares drawn from Dirichlet(this). Validation episodes get them too. */
  readonly dirichlet?: number;
  /** Frozen episodes to use in place of all the above. They give one run per way and shot. */
  readonly episodesFile?: string;
}

/** The episodes of one run. They can be gone through any number of times, and are the same each time. */
export interface EpisodeSet extends Iterable<Episode> {
  readonly shape: TaskShape;
  readonly count: number;
  images(): ImageRef[];
  /** The classes that they come from. */
  classes(): Split;
}

export async function episodeSets(workspace: Workspace, options: EpisodeOptions): Promise<EpisodeSet[]> {
  if (options.episodesFile !== undefined) {
    const clash = (['way', 'shot', 'query', 'episodes', 'dirichlet'] as const).find(
      (key) => options[key] !== undefined,
    );
    if (clash) throw new InputError(`an episode file fixes the task, so --${clash} cannot be given with it.`);
    const episodes = await frozenEpisodes(workspace, options.episodesFile);
    const lone = episodes.findIndex(({ classes }) => classes.length < 2);
    if (lone >= 0)
      throw new InputError(
        `episode ${lone + 1} of ${options.episodesFile} has one class, so no answer is wrong.`,
      );
    return groupByShape(episodes);
  }
  const way = wholeNumber('way', options.way ?? 5, 2);
  const query = wholeNumber('query', options.query ?? 15, 1);
  const count = wholeNumber('episodes', options.episodes ?? 1000, 1);
  const shots = [...new Set([options.shot ?? 1].flat())].map((shot) => wholeNumber('shot', shot, 1));
  if (shots.length === 0) throw new InputError('give at least one shot.');
  const { dirichlet } = options;
  if (dirichlet !== undefined && !(dirichlet >= 0.01 && dirichlet <= 1e6)) {
    throw new InputError(`dirichlet is a concentration from 0.01 to 1000000, such as 2, not ${dirichlet}.`);
  }
  const { test } = await workspace.data.splits(way);
  if (!test)
    throw new InputError('the dataset has no "test" split. Add one, or give class folders with no splits.');
  // A few episodes of a large dataset should not read the whole of it.
  if (count * way * (Math.max(...shots) + query) >= imagesIn(test).length) workspace.data.recall(test);
  return shots.map((shot) => {
    const shape = { way, shot, query, ...(dirichlet && { dirichlet }) };
    return drawnSet(usableClasses(test, 'test', shape, workspace.reporter.warn), shape, count, workspace);
  });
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
  const groups = new Map<string, Episode[]>();
  for (const episode of episodes) {
    const { way, shot } = shapeOf(episode);
    memo(groups, `${way}/${shot}`, () => []).push(episode);
  }
  return [...groups.values()].map((group) => ({
    shape: shapeOf(group[0]),
    count: group.length,
    [Symbol.iterator]: () => group.values(),
    images: once(() => imagesOf(group)),
    classes: () => classesOf(group),
  }));
}

function classesOf(episodes: readonly Episode[]): Split {
  const found = new Map<string, Set<ImageRef>>();
  for (const { classes, support, queries } of episodes) {
    for (const [label, name] of classes.entries()) {
      for (const image of [...support[label], ...queries[label]])
        memo(found, name, () => new Set()).add(image);
    }
  }
  return [...found].map(([name, images]) => ({ name, images: [...images] }));
}
