// From the options that describe the task to the episodes of each run.
import { resolve } from 'node:path';
import { createRandom, InputError, listSome, type Split, usableClasses } from '@fewfold/core';
import { Data, imagesIn } from '../workspace/data.js';
import type { Workspace } from '../workspace/workspace.js';
import {
  drawnSet,
  type EpisodeSet,
  frozenEpisodes,
  groupByShape,
  joinedByName,
  pooledSet,
} from './episode-sets.js';
import { LEAST_WAY, metaDatasetEpisodes } from './meta-dataset.js';
import type { CompareOptions } from './options.js';

/** An episode file with more shapes than this is fitted for once, and not once for each. */
const FEW_SHAPES = 8;

/** A set for each target and shot. */
export async function episodeSets(workspace: Workspace, options: CompareOptions): Promise<EpisodeSet[]> {
  if (options.target === undefined) return setsOf(workspace, options);
  workspace.data.testElsewhere();
  const settings = { ...workspace.data.settings, maxPerClass: undefined, sharesClasses: true };
  const sets: EpisodeSet[] = [];
  for (const [target, path] of Object.entries(options.target)) {
    const about = (message: string) => `target "${target}": ${message}`;
    const warn = (message: string) => workspace.reporter.warn(about(message));
    const reporter = { ...workspace.reporter, warn };
    const data = new Data(resolve(path), settings);
    try {
      if (settings.holdsFeatures) await checkWidths(data, workspace.data);
      const own = await setsOf({ ...workspace, data, reporter }, options);
      sets.push(...own.map((set) => ({ ...set, target })));
    } catch (cause) {
      if (!(cause instanceof InputError)) throw cause;
      throw new InputError(about(cause.message), { cause });
    }
  }
  return sets;
}

async function checkWidths(target: Data, source: Data): Promise<void> {
  const [found, wanted] = [(await target.dataset()).shape, (await source.dataset()).shape];
  if (`${found}` === `${wanted}`) return;
  throw new InputError(
    `its embeddings have the shape [${found}], and those of --features have [${wanted}]. Embed both with one encoder.`,
  );
}

async function setsOf(workspace: Workspace, options: CompareOptions): Promise<EpisodeSet[]> {
  const { episodesFile, protocol, episodes = 1000 } = options;
  if (episodesFile !== undefined) return fileSets(workspace, episodesFile);
  const classes = await testClassesOf(workspace.data, options);
  if (protocol) return [metaDatasetSet(classes, episodes, workspace)];

  const { data, reporter } = workspace;
  const { query = 15, dirichlet } = options;
  const way = options.way === 'all' ? Math.max(2, classes.length) : (options.way ?? 5);
  const shots = [...new Set([options.shot ?? 1].flat())];
  const mostShots = Math.max(...shots);
  checkCap(classes, data, mostShots, query);
  // A few episodes of a large dataset should not read the whole of it.
  const drawn = episodes * way * (mostShots + query);
  if (drawn >= imagesIn(classes).length) data.recall(classes);
  return shots.map((shot) => {
    const shape = { way, shot, query, ...(dirichlet && { dirichlet }) };
    const usable = usableClasses(classes, 'test', shape, reporter.warn);
    return drawnSet(usable, shape, episodes, workspace);
  });
}

/** The test split, or every class of a target. A dataset with no splits is divided to leave `way` test classes. */
async function testClassesOf(data: Data, options: CompareOptions): Promise<Split> {
  const { target, protocol, way = protocol ? LEAST_WAY : 5 } = options;
  if (target) {
    const { train = [], val = [], test = [], unsplit = [] } = await data.dataset();
    const classes = joinedByName([...test, ...train, ...val, ...unsplit]);
    return classes.sort((a, b) => (a.name < b.name ? -1 : 1));
  }
  const { test } = await data.splits(way === 'all' ? 2 : way);
  if (test) return test;
  throw new InputError(
    'the dataset has no "test" split. Add one, give class folders with no splits, or name a --target to test on.',
  );
}

/** Names `--max-per-class` where it is the reason that classes have too few images. */
function checkCap(classes: Split, data: Data, shot: number, query: number): void {
  const needed = shot + query;
  const { maxPerClass = needed } = data.settings;
  if (maxPerClass >= needed || classes.every(({ images }) => images.length < maxPerClass)) return;
  throw new InputError(
    `--max-per-class ${maxPerClass} leaves too few images: an episode takes ${needed} of each class (${shot} shot + ${query} query). Raise it to ${needed} or more.`,
  );
}

function metaDatasetSet(classes: Split, count: number, workspace: Workspace): EpisodeSet {
  const { data, seed, reporter } = workspace;
  checkCap(classes, data, 1, 1);
  const usable = classes.filter(({ images }) => images.length >= 2);
  if (usable.length < LEAST_WAY) {
    throw new InputError(
      `--protocol meta-dataset needs ${LEAST_WAY} test classes with two or more images each, and there are ${usable.length}. Use --way and --shot instead.`,
    );
  }
  const lone = classes.flatMap(({ name, images }) => (images.length < 2 ? name : []));
  if (lone.length > 0)
    reporter.warn(`leaving out the test classes that have only one image: ${listSome(lone, 30)}.`);
  const draw = () => metaDatasetEpisodes(usable, count, createRandom(seed, 'test episodes'));
  return pooledSet({ [Symbol.iterator]: draw }, LEAST_WAY, count);
}

async function fileSets(workspace: Workspace, path: string): Promise<EpisodeSet[]> {
  const episodes = await frozenEpisodes(workspace, path);
  const lone = episodes.findIndex(({ classes }) => classes.length < 2);
  if (lone >= 0)
    throw new InputError(
      `episode ${lone + 1} of ${path} has one class, so no answer can be wrong. Give it two or more.`,
    );
  const sets = groupByShape(episodes);
  const ways = new Set(sets.map(({ shape }) => shape.way));
  // What --shot and --save-episodes wrote must give the figures of the run that wrote it, however many the shots.
  const isShotList = ways.size === 1 && sets.every(({ count }) => count > 1 && count === sets[0].count);
  if (sets.length <= FEW_SHAPES || isShotList) return sets;
  const way = ways.size === 1 ? sets[0].shape.way : Math.min(LEAST_WAY, ...ways);
  return [pooledSet(episodes, way, episodes.length)];
}
