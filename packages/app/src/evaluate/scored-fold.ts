import {
  argmax,
  chunks,
  createRandom,
  type Episode,
  embedAhead,
  flatten,
  type ImageRef,
  labelsOf,
  type Progress,
  type Random,
  type Scorer,
  supportSet,
} from '@fewfold/core';
import type { Groups } from '@fewfold/select';
import type { Fit } from '../classifier/fit.js';
import type { Trainer } from '../classifier/from-workspace.js';

export interface Answer {
  readonly image: ImageRef;
  /** -1 for a stranger. */
  readonly label: number;
  readonly answer: number;
  /** That of the class that was answered. */
  readonly score: number;
  /** How far its own class is behind that. */
  readonly margin: number;
}

/** One fold, or the held-out images, answered by one scorer. */
export interface ScoredFold {
  readonly episode: Episode;
  readonly fit: Fit;
  readonly scorer: Scorer;
  readonly answers: readonly Answer[];
  readonly strangers: readonly Answer[];
}

interface Run {
  readonly scorer: string;
  readonly groups?: Groups;
  readonly seed: number;
  readonly strangers?: readonly ImageRef[];
  readonly progress?: Progress;
}

const CHUNK = 1024;

export async function scoreFolds(
  fitOn: Trainer['fit'],
  episodes: readonly Episode[],
  { scorer, groups, seed, strangers = [], progress }: Run,
): Promise<ScoredFold[]> {
  const random = createRandom(seed, 'query order');
  const folds: ScoredFold[] = [];
  for (const episode of episodes) {
    const fit = await fitOn(episode.support, { scorer, groups: async () => groups });
    folds.push(await scoreFold(fit, episode, strangers, random));
    progress?.advance(1);
  }
  return folds;
}

export async function scoreFold(
  fit: Fit,
  episode: Episode,
  strangers: readonly ImageRef[],
  random: Random,
): Promise<ScoredFold> {
  const { scorer } = fit.parts;
  const queries = flatten(episode.queries);
  await embedAhead([scorer], flatten([...fit.support, queries, strangers]));
  const classifier = await scorer.model.adapt(supportSet(fit.support));
  const { transductive, totalQueries } = scorer.model.traits ?? {};
  const ask = async (images: readonly ImageRef[], labels: readonly number[]): Promise<Answer[]> => {
    const answers = new Array<Answer>(images.length);
    // Shuffled, so that a query's position says nothing of its class.
    const order = random.shuffle([...images.keys()]);
    for (const batch of chunks(order, transductive || totalQueries ? order.length || 1 : CHUNK)) {
      const scores = await classifier.score(batch.map((i) => images[i]));
      for (const [row, i] of batch.entries()) {
        const [label, answer] = [labels[i] ?? -1, argmax(scores, row)];
        const own = scores.data.subarray(row * scores.cols);
        const margin = label < 0 ? 0 : own[answer] - own[label];
        answers[i] = { image: images[i], label, answer, score: own[answer], margin };
      }
    }
    return answers;
  };
  const answers = await ask(queries, labelsOf(episode.queries));
  return { episode, fit, scorer, answers, strangers: await ask(strangers, []) };
}

export function isRight({ label, answer }: Answer): boolean {
  return label === answer;
}
