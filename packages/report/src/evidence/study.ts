import { createRandom, flatten, type ImageRef, type Lineup } from '@fewfold/core';
import { type Answerer, ensembleOf, type Observed, scorerOf } from './answers.js';
import { ClassTally } from './class-tally.js';
import { Reliability } from './reliability.js';
import { Reservoir } from './reservoir.js';

const EXAMPLES = 6;

/** A query on which the baseline and the ensemble differ, and one of them is right. */
export interface Example {
  readonly query: ImageRef;
  readonly choices: readonly Choice[];
}

/** The class that one of them chose. */
export interface Choice {
  readonly name: string;
  readonly support: readonly ImageRef[];
  readonly confidence: number;
  readonly isRight: boolean;
}

/** A close look at one baseline, and at an ensemble of it where there is one. */
export class Study {
  readonly classes = new ClassTally();
  /** Of the baseline, and of the ensemble. */
  readonly reliability: readonly Reliability[];
  readonly corrected: Reservoir<Example>;
  readonly broken: Reservoir<Example>;
  readonly hasEnsemble: boolean;

  constructor(
    readonly answerers: readonly [baseline: Answerer] | readonly [baseline: Answerer, ensemble: Answerer],
    seed: number,
  ) {
    this.reliability = answerers.map(() => new Reliability());
    this.corrected = new Reservoir(EXAMPLES, createRandom(seed, 'corrected examples'));
    this.broken = new Reservoir(EXAMPLES, createRandom(seed, 'broken examples'));
    this.hasEnsemble = answerers.length > 1;
  }

  add(observed: Observed): void {
    const { episode, labels } = observed;
    const answers = this.answerers.map((each) => each.answers(observed));
    this.classes.add(observed, answers);
    for (const [who, each] of answers.entries()) this.reliability[who].add(each, labels);
    if (!this.hasEnsemble) return;
    labels.forEach((label, row) => {
      const [before, after] = answers.map(({ chosen }) => chosen[row] === label);
      if (before === after) return;
      (after ? this.corrected : this.broken).offer(() => ({
        query: flatten(episode.queries)[row],
        choices: answers.map(({ chosen, confidence }) => ({
          name: episode.classes[chosen[row]],
          support: episode.support[chosen[row]],
          confidence: confidence[row],
          isRight: chosen[row] === label,
        })),
      }));
    });
  }
}

/** One study for each of a run's `ensembles`, in their order. Where nothing is fused, one for each scorer. */
export function studiesOf(lineup: Lineup, seed: number): Study[] {
  const { scorers, ensembles } = lineup;
  if (ensembles.length === 0) return scorers.map((_, i) => new Study([scorerOf(lineup, i)], seed));
  return ensembles.flatMap(({ isControl, baseline }, i) => {
    const place = scorers.findIndex(({ name }) => name === baseline);
    return isControl ? [] : new Study([scorerOf(lineup, place), ensembleOf(lineup, i)], seed);
  });
}
