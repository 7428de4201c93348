import { memo } from '../system/memo.js';

/** Macro-F1 over all the queries that it is shown, as scikit-learn's `f1_score` gives it on their class names. */
export class MacroF1 {
  readonly #classes = new Map<string, { hits: number; mentions: number }>();

  /** `labels` and `chosen` give each query's true and predicted class, as places in `classes`. */
  add(classes: readonly string[], labels: readonly number[], chosen: readonly number[]): void {
    const counts = classes.map((name) => memo(this.#classes, name, () => ({ hits: 0, mentions: 0 })));
    for (let row = 0; row < labels.length; row++) {
      const truth = counts[labels[row]];
      const answer = counts[chosen[row]];
      truth.mentions++;
      answer.mentions++;
      if (truth === answer) truth.hits++;
    }
  }

  /** A class that was neither asked about nor predicted has no F1, and is left out. */
  get value(): number {
    const classes = [...this.#classes.values()].filter(({ mentions }) => mentions > 0);
    return classes.reduce((sum, { hits, mentions }) => sum + (2 * hits) / mentions, 0) / classes.length;
  }
}
