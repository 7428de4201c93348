// Reliability diagrams and the expected calibration error (Guo, Pleiss, Sun and Weinberger, 2017).
import type { Answers } from './answers.js';

const BINS = 10;

export interface Bin {
  readonly count: number;
  /** Means over the bin's queries. */
  readonly confidence: number;
  readonly accuracy: number;
}

/** How often answers are right, by how sure they were. */
export class Reliability {
  readonly #totals = Array.from({ length: BINS }, () => ({ count: 0, confidence: 0, right: 0 }));

  add({ chosen, confidence }: Answers, labels: readonly number[]): void {
    confidence.forEach((value, row) => {
      const totals = this.#totals[Math.max(0, Math.min(BINS - 1, Math.floor(value * BINS)))];
      totals.count++;
      totals.confidence += value;
      if (chosen[row] === labels[row]) totals.right++;
    });
  }

  /** Those that are not empty. */
  get bins(): Bin[] {
    return this.#totals
      .filter(({ count }) => count > 0)
      .map(({ count, confidence, right }) => ({
        count,
        confidence: confidence / count,
        accuracy: right / count,
      }));
  }

  get count(): number {
    return this.#totals.reduce((sum, { count }) => sum + count, 0);
  }

  /** The mean gap between confidence and accuracy. */
  get error(): number {
    return this.#totals.reduce((sum, each) => sum + Math.abs(each.confidence - each.right), 0) / this.count;
  }
}
