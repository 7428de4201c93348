// What the answers so far say about the pile: a guess for each photo, and how far those can be trusted.
import { groupBy, type ImageRef, once, stack, type Vector, wilsonInterval } from '@fewfold/core';
import { fitLogitWeights, foldsOf } from '@fewfold/select';
import type { LabelState } from '@fewfold/serve';
import { type Guess, marginOf, selfTrained } from './self-training.js';

const FOLDS = 5;
/** No more unnamed photos than this take part in self-training. */
const MOST_UNNAMED = 900;
/** "Sure" is this probability, on a scale that is fitted on at least so many held-out photos. */
const [SURE, LEAST_HELD_OUT] = [0.9, 10];

export interface Photo {
  readonly image: ImageRef;
  /** Its path from the table's folder. */
  readonly file: string;
  readonly point: Vector;
  /** The table may name photos outside the pile. Those teach the classifier, and are never shown. */
  readonly isInPile: boolean;
}

export interface Answer {
  readonly photo: Photo;
  readonly label: string;
  readonly isRandom: boolean;
}

export function pointsIn(photos: readonly Photo[]): Vector[] {
  return photos.map(({ point }) => point);
}

export class Assessment {
  /** In the order of their first answers. */
  readonly classes: ReadonlyMap<string, Answer[]>;

  /** `unnamed` is in random order. */
  constructor(
    readonly answers: readonly Answer[],
    readonly unnamed: readonly Photo[],
  ) {
    this.classes = groupBy(answers, ({ label }) => label);
  }

  readonly #guesser = once(() => this.#learn([...this.classes.values()]));

  /** For every unnamed photo, or for none while there are fewer than two classes. */
  readonly guesses = once(() => {
    const guesses = this.#guesser()?.(pointsIn(this.unnamed)) ?? [];
    return new Map(guesses.map((guess, i) => [this.unnamed[i], guess]));
  });

  /** The classes, likeliest first. */
  ranked(photo: Photo): string[] {
    const names = [...this.classes.keys()];
    const { scores } = this.guesses().get(photo) ?? this.#guesser()?.([photo.point])[0] ?? {};
    return scores ? [...names.keys()].sort((a, b) => scores[b] - scores[a]).map((i) => names[i]) : [];
  }

  /** Only photos that were drawn at random count, since the others were chosen for being easy or hard. */
  accuracy(): LabelState['accuracy'] {
    const drawn = this.answers.filter(({ isRandom }) => isRandom);
    if (drawn.length === 0 || this.classes.size < 2) return null;
    const right = drawn.filter((answer) => this.#heldOut().get(answer)?.isRight).length;
    return { value: right / drawn.length, interval: wilsonInterval(right, drawn.length), of: drawn.length };
  }

  /** How many unnamed photos the classifier is sure of. */
  sure(): number | null {
    const scored = [...this.#heldOut().values()].map(({ scores, label }) => ({
      logits: [stack([scores])],
      labels: [label],
    }));
    if (scored.length < LEAST_HELD_OUT) return null;
    const [scale] = fitLogitWeights(scored).weights;
    const isSure = ({ scores, label }: Guess) =>
      1 / scores.reduce((sum, score) => sum + Math.exp(scale * (score - scores[label])), 0) >= SURE;
    return [...this.guesses().values()].filter(isSure).length;
  }

  /** How far a named photo's own class is ahead when it is held out. A wrong answer is likely to be behind. */
  marginOf(answer: Answer): number {
    const heldOut = this.#heldOut().get(answer);
    return heldOut ? marginOf(heldOut.scores, heldOut.label) : 0;
  }

  /** Each answer, as a classifier that was not shown it sees it, if that knows its class. */
  readonly #heldOut = once(() => {
    const found = new Map<Answer, { scores: Vector; label: number; isRight: boolean }>();
    const classes = [...this.classes.values()];
    // Class by class, so that each fold takes as little of any one as it can, but as one list, so that a class's only
    // photo is held out too.
    const images = classes.flat().map(({ photo }) => photo.image);
    for (const { queries } of foldsOf([{ name: '', images }], FOLDS)) {
      const held = new Set(queries[0]);
      const isTested = ({ photo }: Answer) => held.has(photo.image);
      const rest = classes
        .map((own) => own.filter((each) => !isTested(each)))
        .filter(({ length }) => length > 0);
      const tested = classes.flat().filter(isTested);
      const guesses = this.#learn(rest)?.(tested.map(({ photo }) => photo.point)) ?? [];
      for (const [i, { scores, label: guessed }] of guesses.entries()) {
        const label = rest.findIndex(([first]) => first.label === tested[i].label);
        if (label >= 0) found.set(tested[i], { scores, label, isRight: guessed === label });
      }
    }
    return found;
  });

  #learn(classes: readonly (readonly Answer[])[]) {
    const examples = classes.map((own) => own.map(({ photo }) => photo.point));
    const pool = pointsIn(this.unnamed.slice(0, MOST_UNNAMED));
    return classes.length > 1 ? selfTrained(examples, pool) : undefined;
  }
}
