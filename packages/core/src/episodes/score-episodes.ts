import type { ScoringModel, Task } from '../contracts.js';
import { type Matrix, matrix } from '../numeric/matrix.js';
import type { Random } from '../numeric/random.js';
import { type Episode, flatten, labelsOf, supportSet } from './episodes.js';

export interface ScoredEpisode {
  readonly episode: Episode;
  /** The true class of each query, class by class in the episode's order. */
  readonly labels: readonly number[];
  /** One matrix per model, with rows in the order of `labels`. */
  readonly scores: readonly Matrix[];
}

/** A block ends at this many query-class pairs: enough to keep threads busy, and a few megabytes at most. */
const BLOCK_PAIRS = 48_000;

/**
 * Scores each episode once with each model, a bounded block at a time. Every model gets the very same tasks,
 * with the queries shuffled so that their position says nothing of their class.
 */
export async function* scoreEpisodes(
  models: readonly ScoringModel[],
  episodes: Iterable<Episode>,
  random: Random,
): AsyncGenerator<ScoredEpisode[]> {
  for (const block of blocksOf(episodes)) {
    const shuffled = block.map((episode) => shuffledTask(episode, random));
    const tasks = shuffled.map(({ task }) => task);
    const scores: Matrix[][] = [];
    for (const model of models) scores.push(await scoreTasks(model, tasks));
    yield block.map((episode, i) => ({
      episode,
      labels: labelsOf(episode.queries),
      scores: scores.map((ofModel) => restoreRows(ofModel[i], shuffled[i].order)),
    }));
  }
}

/** Takes the model's fast path where it has one. */
export async function scoreTasks(model: ScoringModel, tasks: readonly Task[]): Promise<Matrix[]> {
  if (model.scoreTasks) return model.scoreTasks(tasks);
  const scores: Matrix[] = [];
  for (const task of tasks) scores.push(await scoreTask(model, task));
  return scores;
}

export async function scoreTask(model: ScoringModel, { support, queries }: Task): Promise<Matrix> {
  return (await model.adapt(support)).score(queries);
}

function* blocksOf(episodes: Iterable<Episode>): Generator<Episode[]> {
  let block: Episode[] = [];
  let pairs = 0;
  for (const episode of episodes) {
    block.push(episode);
    for (const { length } of episode.queries) pairs += length * episode.classes.length;
    if (pairs < BLOCK_PAIRS) continue;
    yield block;
    [block, pairs] = [[], 0];
  }
  if (block.length > 0) yield block;
}

function shuffledTask(episode: Episode, random: Random): { task: Task; order: number[] } {
  const queries = flatten(episode.queries);
  const order = random.shuffle(queries.map((_, i) => i));
  return { task: { support: supportSet(episode.support), queries: order.map((i) => queries[i]) }, order };
}

function restoreRows({ rows, cols, data }: Matrix, order: readonly number[]): Matrix {
  const restored = matrix(rows, cols);
  for (let row = 0; row < rows; row++) {
    for (let col = 0; col < cols; col++) restored.data[order[row] * cols + col] = data[row * cols + col];
  }
  return restored;
}
