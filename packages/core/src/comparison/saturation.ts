import type { ScoreKind } from '../contracts.js';
import { probabilitiesOf } from '../fusion/fusion.js';
import { argmax, type Matrix } from '../numeric/matrix.js';

/** A probability that a mean with another member's can hardly overturn. */
const CERTAIN = 0.99;
const ENOUGH_QUERIES = 10_000;

/** Watches whether a scorer is so sure of itself that averaging it with others changes nothing. */
export class Saturation {
  readonly #all = { queries: 0, certain: 0 };
  readonly #wrong = { queries: 0, certain: 0 };

  constructor(private readonly kind: ScoreKind) {}

  add(scores: Matrix, right: Uint8Array): void {
    if (this.kind === 'similarities' || this.#all.queries >= ENOUGH_QUERIES) return;
    const probabilities = probabilitiesOf({ kind: this.kind, scores });
    for (let row = 0; row < scores.rows; row++) {
      const certain = Number(probabilities.data[row * scores.cols + argmax(probabilities, row)] > CERTAIN);
      for (const counts of right[row] ? [this.#all] : [this.#all, this.#wrong]) {
        counts.queries++;
        counts.certain += certain;
      }
    }
  }

  /** Certain of nearly everything, or of most of its mistakes. */
  get saturates(): boolean {
    return this.#all.certain > 0.95 * this.#all.queries || this.#wrong.certain > 0.5 * this.#wrong.queries;
  }
}
