import { type Episode, type ImageRef, memo } from '@fewfold/core';
import type { Answers, Observed } from './answers.js';

export interface ClassTotals {
  readonly name: string;
  /** One of its images. */
  readonly image: ImageRef;
  queries: number;
  /** Per answerer. */
  readonly right: number[];
}

interface ConfusedPair {
  readonly classes: readonly [ClassTotals, ClassTotals];
  /** Per answerer: the queries of either class that it gave to the other. */
  readonly mistakes: number[];
}

/** Right answers by class, and wrong ones by pair of classes. Its memory is bounded by the classes. */
export class ClassTally {
  readonly #classes = new Map<string, ClassTotals>();
  readonly #pairs = new Map<string, ConfusedPair>();

  add({ episode, labels }: Pick<Observed, 'episode' | 'labels'>, answers: readonly Answers[]): void {
    const zeros = (): number[] => answers.map(() => 0);
    const totals = episode.classes.map((name, label) =>
      memo(this.#classes, name, () => ({
        name,
        image: episode.support[label][0],
        queries: 0,
        right: zeros(),
      })),
    );
    labels.forEach((label, row) => {
      const truth = totals[label];
      truth.queries++;
      answers.forEach(({ chosen }, who) => {
        const given = totals[chosen[row]];
        if (chosen[row] === label) {
          truth.right[who]++;
          return;
        }
        const classes = truth.name < given.name ? ([truth, given] as const) : ([given, truth] as const);
        const key = `${classes[0].name}\0${classes[1].name}`;
        memo(this.#pairs, key, () => ({ classes, mistakes: zeros() })).mistakes[who]++;
      });
    });
  }

  /** Hardest first, for all answerers together: one's worst classes would flatter the other by chance alone. */
  get classes(): ClassTotals[] {
    const asked = [...this.#classes.values()].filter(({ queries }) => queries > 0);
    return asked.sort((a, b) => sum(a.right) / a.queries - sum(b.right) / b.queries);
  }

  /**
   * The pairs with the most mistakes, and how many queries they had in the episodes that held both. Counting
   * that for these few in a second pass spares a table of all pairs.
   */
  mostConfused(most: number, episodes: Iterable<Episode>): (ConfusedPair & { queries: number })[] {
    const worst = [...this.#pairs.values()].sort((a, b) => sum(b.mistakes) - sum(a.mistakes)).slice(0, most);
    const pairs = worst.map((pair) => ({ ...pair, queries: 0 }));
    for (const { classes, queries } of episodes) {
      for (const pair of pairs) {
        const [a, b] = pair.classes.map(({ name }) => classes.indexOf(name));
        if (a >= 0 && b >= 0) pair.queries += queries[a].length + queries[b].length;
      }
    }
    return pairs;
  }
}

function sum(counts: readonly number[]): number {
  return counts.reduce((total, count) => total + count);
}
