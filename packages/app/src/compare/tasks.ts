// From the options that describe the task to the episodes of each run.
import {
  createRandom,
  InputError,
  listSome,
  type Reporter,
  type Split,
  unknownName,
  usableClasses,
} from '@fewfold/core';
import { wholeNumber } from '../options/common.js';
import { imagesIn } from '../workspace/data.js';
import type { Workspace } from '../workspace/workspace.js';
import { drawnSet, type EpisodeSet, frozenEpisodes, groupByShape, pooledSet } from './episode-sets.js';
import { LEAST_WAY, metaDatasetEpisodes } from './meta-dataset.js';
import type { EpisodeOptions } from './options.js';
import { type TestData, testDataOf } from './test-data.js';

/** An episode file with more shapes than this is fitted for once, and not once for each. */
const FEW_SHAPES = 8;

/** A set for each target and shot. */
export async function episodeSets(workspace: Workspace, options: EpisodeOptions): Promise<EpisodeSet[]> {
  const setsOf = samplerOf(workspace, options);
  const sets: EpisodeSet[] = [];
  for (const tested of testDataOf(workspace, options.target)) {
    const { target } = tested;
    const about = (message: string) => (target === undefined ? message : `target "${target}": ${message}`);
    try {
      const own = await setsOf(tested, (message) => workspace.reporter.warn(about(message)));
      sets.push(...own.map((set) => ({ ...set, target })));
    } catch (cause) {
      throw cause instanceof InputError && target ? new InputError(about(cause.message), { cause }) : cause;
    }
  }
  return sets;
}

type Sampler = (tested: TestData, warn: Reporter['warn']) => Promise<EpisodeSet[]>;

/** Checks the options, before any dataset is opened. */
function samplerOf(workspace: Workspace, options: EpisodeOptions): Sampler {
  const refuse = (cause: string, keys: readonly (keyof EpisodeOptions)[]): void => {
    const clash = keys.find((key) => options[key] !== undefined);
    if (clash) throw new InputError(`${cause} fixes the task, so --${clash} cannot be given with it.`);
  };
  const { episodesFile, protocol } = options;
  if (episodesFile !== undefined) {
    refuse('an episode file', ['way', 'shot', 'query', 'episodes', 'dirichlet', 'protocol']);
    return ({ data }) => fileSets({ ...workspace, data }, episodesFile);
  }
  const count = wholeNumber('episodes', options.episodes ?? 1000, 1);
  if (protocol === undefined) return fixedShapes(workspace, options, count);
  if (protocol !== 'meta-dataset') throw new InputError(unknownName('protocol', protocol, ['meta-dataset']));
  refuse('--protocol', ['way', 'shot', 'query', 'dirichlet']);
  return async (tested, warn) => {
    const classes = withTwoImages(await tested.classes(LEAST_WAY), tested, warn);
    const draw = () => metaDatasetEpisodes(classes, count, createRandom(workspace.seed, 'test episodes'));
    return [pooledSet({ [Symbol.iterator]: draw }, LEAST_WAY)];
  };
}

function fixedShapes(workspace: Workspace, options: EpisodeOptions, count: number): Sampler {
  const asked = options.way === 'all' ? undefined : wholeNumber('way', options.way ?? 5, 2);
  const query = wholeNumber('query', options.query ?? 15, 1);
  const shots = [...new Set([options.shot ?? 1].flat())].map((shot) => wholeNumber('shot', shot, 1));
  if (shots.length === 0) throw new InputError('give at least one shot.');
  const { dirichlet } = options;
  if (dirichlet !== undefined && !(dirichlet >= 0.01 && dirichlet <= 1e6)) {
    throw new InputError(`--dirichlet is a concentration from 0.01 to 1000000, such as 2, not ${dirichlet}.`);
  }
  return async (tested, warn) => {
    const test = await tested.classes(asked ?? 2);
    const way = asked ?? Math.max(2, test.length);
    const perClass = Math.max(...shots) + query;
    checkCap(test, tested, perClass, `${Math.max(...shots)} shot + ${query} query`);
    // A few episodes of a large dataset should not read the whole of it.
    if (count * way * perClass >= imagesIn(test).length) tested.data.recall(test);
    return shots.map((shot) => {
      const shape = { way, shot, query, ...(dirichlet && { dirichlet }) };
      return drawnSet(usableClasses(test, 'test', shape, warn), shape, count, workspace);
    });
  };
}

function withTwoImages(classes: Split, tested: TestData, warn: Reporter['warn']): Split {
  checkCap(classes, tested, 2, '1 shot + 1 query');
  const usable = classes.filter(({ images }) => images.length >= 2);
  if (usable.length < LEAST_WAY) {
    throw new InputError(
      `--protocol meta-dataset needs ${LEAST_WAY} test classes with two or more images each, and there are ${usable.length}. Use --way and --shot instead.`,
    );
  }
  const lone = classes.flatMap(({ name, images }) => (images.length < 2 ? name : []));
  if (lone.length > 0) warn(`leaving out the test classes that have only one image: ${listSome(lone, 30)}.`);
  return usable;
}

/** Names `--max-per-class` where it is the reason that classes have too few images. */
function checkCap(classes: Split, { data }: TestData, needed: number, sum: string): void {
  const { maxPerClass = needed } = data.settings;
  if (maxPerClass >= needed || classes.every(({ images }) => images.length < maxPerClass)) return;
  throw new InputError(
    `--max-per-class ${maxPerClass} leaves too few images: an episode takes ${needed} of each class (${sum}). Raise it to ${needed} or more.`,
  );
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
  return [pooledSet(episodes, ways.size === 1 ? sets[0].shape.way : Math.min(LEAST_WAY, ...ways))];
}
