// Reliability diagrams and the expected calibration error (Guo, Pleiss, Sun and Weinberger, 2017).
import type { Answers } from './answers.js';

const BINS = 10;

/** Sums over the answers in a bin. */
export interface Bin {
  count: number;
  confidence: number;
  right: number;
}

/** How often answers are right, by how sure they were. */
export class Reliability {
  readonly bins: Bin[] = Array.from({ length: BINS }, () => ({ count: 0, confidence: 0, right: 0 }));
  count = 0;

  add({ chosen, confidence }: Answers, labels: readonly number[]): void {
    this.count += labels.length;
    confidence.forEach((value, row) => {
      const bin = this.bins[Math.max(0, Math.min(BINS - 1, Math.floor(value * BINS)))];
      bin.count++;
      bin.confidence += value;
      if (chosen[row] === labels[row]) bin.right++;
    });
  }

  /** The mean gap between confidence and accuracy. */
  get error(): number {
    return this.bins.reduce((sum, bin) => sum + Math.abs(bin.confidence - bin.right), 0) / this.count;
  }
}
