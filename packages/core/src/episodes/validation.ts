import type { Split, TaskShape } from '../contracts.js';
import { createRandom } from '../numeric/random.js';
import { type Episode, sampleEpisodes } from './episodes.js';

/** The episodes on which weights, thresholds and members are chosen. */
export interface Validation {
  readonly split: Split;
  readonly shape: TaskShape;
  readonly episodes: readonly Episode[];
}

/** About this many queries fix a handful of weights to well within the noise of a test run. */
const QUERIES = 40_000;

/** Episodes of the task's shape, or the nearest that `val` can give: first fewer queries, then a lower way. */
export function validationFor(
  val: Split | undefined,
  task: TaskShape,
  fitSeed: number,
): Validation | undefined {
  const sizes = (val ?? []).map(({ images }) => images.length).sort((a, b) => b - a);
  const way = Math.min(task.way, sizes.filter((size) => size > task.shot).length);
  if (!val || way < 2) return undefined;
  // Frozen episodes may have a median of no queries.
  const query = Math.min(Math.max(1, task.query), sizes[way - 1] - task.shot);
  const shape = { ...task, way, query };
  const split = val.filter(({ images }) => images.length >= shape.shot + shape.query);
  const count = Math.min(1000, Math.max(100, Math.ceil(QUERIES / (way * shape.query))));
  return {
    split,
    shape,
    episodes: [...sampleEpisodes(split, shape, count, createRandom(fitSeed, 'validation'))],
  };
}
