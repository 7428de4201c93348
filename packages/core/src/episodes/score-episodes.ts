import { setImmediate } from 'node:timers/promises';
import type { ScoringModel, Task } from '../contracts.js';
import { type Matrix, matricesOf } from '../numeric/matrix.js';
import type { Random } from '../numeric/random.js';
import { memo } from '../system/memo.js';
import { type Episode, flatten, labelsOf, pick, supportSet } from './episodes.js';

export interface ScoredEpisode {
  readonly episode: Episode;
  /** The true class of each query, class by class in the episode's order. */
  readonly labels: readonly number[];
  /** One matrix per model, with rows in the order of `labels`. */
  readonly scores: readonly Matrix[];
}

/** A block ends at this many query-class pairs: enough to keep threads busy, and a few megabytes at most. */
const BLOCK_PAIRS = 48_000;

/** What each model has answered to a block's tasks. It lasts as long as the block. */
const answers = new WeakMap<readonly Task[], Map<ScoringModel, Promise<Matrix[]>>>();

/** Some episodes as tasks, with the queries shuffled so that their position says nothing of their class. */
export class Block {
  readonly #tasks: readonly Task[];
  readonly #orders: readonly number[][];

  constructor(
    readonly episodes: readonly Episode[],
    random: Random,
  ) {
    const queries = episodes.map((episode) => flatten(episode.queries));
    this.#orders = queries.map((images) => random.shuffle(images.map((_, i) => i)));
    this.#tasks = episodes.map(({ support }, i) => ({
      support: supportSet(support),
      queries: pick(queries[i], this.#orders[i]),
    }));
    answers.set(this.#tasks, new Map());
  }

  /** One matrix per episode, with its queries class by class again. */
  async score(model: ScoringModel): Promise<Matrix[]> {
    const scores = await scoreOnce(model, this.#tasks);
    const restored = matricesOf(scores);
    for (const [i, order] of this.#orders.entries()) restoreRows(scores[i], order, restored[i].data);
    return restored;
  }
}

/**
 * Scores each episode with each model, a bounded block at a time. Every model gets the very same tasks. One block is
 * scored at a time, and while other threads work on it, this one hands on the last block and draws the next.
 */
export async function* scoreEpisodes(
  models: readonly ScoringModel[],
  episodes: Iterable<Episode>,
  random: Random,
): AsyncGenerator<ScoredEpisode[]> {
  let scoring: Promise<ScoredEpisode[]> | undefined;
  try {
    for (const block of blocksOf(episodes, random)) {
      const scored = await scoring;
      scoring = scoreBlock(models, block);
      scoring.catch(() => {}); // it is awaited after the next block is drawn
      await setImmediate(); // lets the models get as far as their threads
      if (scored) yield scored;
    }
    if (scoring) yield scoring;
  } finally {
    // A reader that stops early leaves no work running.
    await scoring?.catch(() => {});
  }
}

async function scoreBlock(models: readonly ScoringModel[], block: Block): Promise<ScoredEpisode[]> {
  const scores: Matrix[][] = [];
  for (const model of models) scores.push(await block.score(model));
  return block.episodes.map((episode, i) => ({
    episode,
    labels: labelsOf(episode.queries),
    scores: scores.map((ofModel) => ofModel[i]),
  }));
}

/** `scoreTasks`, but a model answers a `Block` once, however many ensembles it is in. The result is shared. */
export function scoreOnce(model: ScoringModel, tasks: readonly Task[]): Promise<Matrix[]> {
  return memo(answers.get(tasks) ?? new Map(), model, () => scoreTasks(model, tasks));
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

export function* blocksOf(episodes: Iterable<Episode>, random: Random): Generator<Block> {
  let block: Episode[] = [];
  let pairs = 0;
  for (const episode of episodes) {
    block.push(episode);
    for (const { length } of episode.queries) pairs += length * episode.classes.length;
    if (pairs < BLOCK_PAIRS) continue;
    yield new Block(block, random);
    [block, pairs] = [[], 0];
  }
  if (block.length > 0) yield new Block(block, random);
}

function restoreRows({ rows, cols, data }: Matrix, order: readonly number[], restored: Float32Array): void {
  for (let row = 0, from = 0; row < rows; row++) {
    for (let col = 0, to = order[row] * cols; col < cols; col++) restored[to++] = data[from++];
  }
}
