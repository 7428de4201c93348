// What the answers so far say about the pile: a guess for each photo, and how far those can be trusted.
import { groupBy, type ImageRef, once, stack, type Vector, wilsonInterval } from '@fewfold/core';
import { fitLogitWeights } from '@fewfold/select';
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
}

export interface Answer {
  readonly photo: Photo;
  readonly label: string;
  readonly isRandom: boolean;
}

/** A named photo, as a classifier that was not shown it sees it. `label` is -1 where that lacks its class. */
interface HeldOut {
  readonly label: number;
  readonly guess?: Guess;
}

export class Assessment {
  /** In the order of their first answers. */
  readonly classes: ReadonlyMap<string, Answer[]>;
  readonly #pool: readonly Vector[];

  /** `unnamed` is in random order. */
  constructor(
    readonly answers: readonly Answer[],
    readonly unnamed: readonly Photo[],
  ) {
    this.classes = groupBy(answers, ({ label }) => label);
    this.#pool = unnamed.slice(0, MOST_UNNAMED).map(({ point }) => point);
  }

  readonly #guesser = once(() => this.#learn([...this.classes.values()]));

  /** For every unnamed photo, or for none while there are fewer than two classes. */
  readonly guesses = once(() => {
    const guesses = this.#guesser()?.(this.unnamed.map(({ point }) => point)) ?? [];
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
    const drawn = [...this.#heldOut()].filter(([{ isRandom }]) => isRandom);
    if (drawn.length === 0) return null;
    const right = drawn.filter(([, { label, guess }]) => guess?.label === label).length;
    return { value: right / drawn.length, interval: wilsonInterval(right, drawn.length), of: drawn.length };
  }

  /** How many unnamed photos the classifier is sure of. */
  sure(): number | null {
    const scored = [...this.#heldOut().values()].flatMap(({ label, guess }) =>
      guess && label >= 0 ? { logits: [stack([guess.scores])], labels: [label] } : [],
    );
    if (scored.length < LEAST_HELD_OUT) return null;
    const [scale] = fitLogitWeights(scored).weights;
    const isSure = ({ scores, label }: Guess) =>
      1 / scores.reduce((sum, score) => sum + Math.exp(scale * (score - scores[label])), 0) >= SURE;
    return [...this.guesses().values()].filter(isSure).length;
  }

  /** How far a named photo's own class is ahead when it is held out. A wrong answer is likely to be behind. */
  marginOf(answer: Answer): number {
    const { label = -1, guess } = this.#heldOut().get(answer) ?? {};
    return guess && label >= 0 ? marginOf(guess.scores, label) : 0;
  }

  readonly #heldOut = once(() => {
    const found = new Map<Answer, HeldOut>();
    const classes = [...this.classes.values()];
    // Class by class, so that each fold takes as little of any one as it can.
    const ordered = classes.flat();
    for (let fold = 0; fold < FOLDS && classes.length > 1; fold++) {
      const tested = new Set(ordered.filter((_, i) => i % FOLDS === fold));
      const rest = classes
        .map((own) => own.filter((each) => !tested.has(each)))
        .filter(({ length }) => length > 0);
      const guesses = this.#learn(rest)?.([...tested].map(({ photo }) => photo.point));
      for (const [i, answer] of [...tested].entries())
        found.set(answer, {
          label: rest.findIndex(([{ label }]) => label === answer.label),
          guess: guesses?.[i],
        });
    }
    return found;
  });

  #learn(classes: readonly (readonly Answer[])[]) {
    const examples = classes.map((own) => own.map(({ photo }) => photo.point));
    return classes.length > 1 ? selfTrained(examples, this.#pool) : undefined;
  }
}
