// The rest of the pile joins in: the surest of the unnamed photos enter the support set under their predicted class.
import { argmax, chunks, labelsOf, type Matrix, rowsOf, type Vector } from '@fewfold/core';
import { whitenedHead } from '@fewfold/methods';

const JOINING_SHARE = 2 / 3;

/** The points of each class's photos. */
type Examples = readonly (readonly Vector[])[];

export interface Guess {
  readonly label: number;
  /** How far the second class is behind. */
  readonly margin: number;
  readonly scores: Vector;
}

/** It needs two classes. */
function guesser(examples: Examples): (points: readonly Vector[]) => Guess[] {
  const head = whitenedHead(examples.flat(), { labels: labelsOf(examples), way: examples.length });
  return (points) => chunks(points, 2048).flatMap((some) => guessesIn(head.score(some)));
}

/** For each class, the places in `unnamed` of the photos that join it. */
export function joining(examples: Examples, unnamed: readonly Vector[]): number[][] {
  const guesses = guesser(examples)(unnamed);
  const surest = [...guesses.keys()].sort((a, b) => guesses[b].margin - guesses[a].margin);
  const joined = examples.map((): number[] => []);
  for (const i of surest.slice(0, Math.floor(JOINING_SHARE * unnamed.length)))
    joined[guesses[i].label].push(i);
  return joined;
}

export function selfTrained(examples: Examples, unnamed: readonly Vector[]): ReturnType<typeof guesser> {
  const joined = joining(examples, unnamed);
  return guesser(examples.map((own, label) => [...own, ...joined[label].map((i) => unnamed[i])]));
}

/** How far a class is ahead of its best rival. It is negative for one that is behind. */
export function marginOf(scores: Vector, label: number): number {
  let rival = Number.NEGATIVE_INFINITY;
  for (let i = 0; i < scores.length; i++) if (i !== label && scores[i] > rival) rival = scores[i];
  return scores[label] - rival;
}

function guessesIn(all: Matrix): Guess[] {
  return rowsOf(all).map((scores, row) => {
    const label = argmax(all, row);
    return { label, margin: marginOf(scores, label), scores };
  });
}
