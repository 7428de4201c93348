import { argmax, type EpisodeObserver, type Lineup, type Matrix, probabilitiesOf } from '@fewfold/core';
import { ensembleName } from '../runs.js';

export type Observed = Parameters<EpisodeObserver>[0];

/** What one scorer or ensemble said of one episode's queries. */
export interface Answers {
  /** The class that it chose for each. */
  readonly chosen: readonly number[];
  /** The probability that it gave to its choice. */
  readonly confidence: readonly number[];
}

/** A scorer or an ensemble of a lineup. */
export interface Answerer {
  readonly name: string;
  answers(observed: Observed): Answers;
}

export function scorerOf({ scorers }: Lineup, index: number): Answerer {
  const { name, model } = scorers[index];
  return {
    name,
    answers: ({ scores }) =>
      answersOf(scores[index], probabilitiesOf({ kind: model.scoreKind, scores: scores[index] })),
  };
}

export function ensembleOf({ ensembles }: Lineup, index: number): Answerer {
  return {
    name: `${ensembleName(ensembles[index])} (${ensembles[index].model.fusion.name})`,
    answers: ({ fused }) => answersOf(fused[index], fused[index]),
  };
}

/** The choice comes from the scores, as the accuracy does: softmax may round two of them to a tie. */
function answersOf(scores: Matrix, { cols, data }: Matrix): Answers {
  const chosen = Array.from({ length: scores.rows }, (_, row) => argmax(scores, row));
  return { chosen, confidence: chosen.map((label, row) => data[row * cols + label]) };
}
