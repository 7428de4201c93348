// Splits validation classes into episodes.
import { createRandom, type Split, sampleEpisodes, type TaskShape, type Validation } from '@fewfold/core';
import { apart } from './folds.js';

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
  const count =
    task.validationEpisodes ?? Math.min(1000, Math.max(100, Math.ceil(QUERIES / (way * shape.query))));
  return {
    split,
    shape,
    episodes: [...sampleEpisodes(split, shape, count, createRandom(fitSeed, 'validation'))].map((each) =>
      apart(each),
    ),
  };
}
