// A linear SVM by dual coordinate descent with shrinking (Hsieh, Chang, Lin, Keerthi and Sundararajan, 2008).
// That method has no intercept. Here a constant column carries one, and the method of multipliers lifts its penalty.
import type { Random } from '@fewfold/core/toolkit';
import { type Arena, createArena, roundUp } from './arena.js';

/** On the margins, which are near 1. */
const TOLERANCE = 0.02;
/** The work allowed, in visits per row. Only a large cost on overlapping classes uses it up. */
const PASSES = 200;

/** Minimises ½‖v‖² + cost · Σᵢ max(0, 1 − yᵢ (v · xᵢ + intercept)), for columns that are given one by one. */
export class LinearSvm {
  readonly #labels: Int8Array;
  readonly #means: Float64Array;
  /** Columns, the constant one after them, and padding. */
  readonly #width: number;
  readonly #arena: Arena<'x' | 'norms' | 'order' | 'alphas' | 'weights' | 'slack'>;

  /** `labels` holds ±1. */
  constructor(labels: Int8Array, cols: number) {
    const rows = labels.length;
    this.#labels = labels;
    this.#means = new Float64Array(cols);
    this.#width = roundUp(cols + 1, 8);
    const perRow = { norms: rows, order: rows, alphas: rows };
    this.#arena = createArena({ x: rows * this.#width, ...perRow, weights: this.#width, slack: 1 });
  }

  /** Columns are centred. That moves only the intercept, and the descent converges far sooner. */
  setColumn(col: number, values: Float32Array): void {
    const [labels, width, { x }] = [this.#labels, this.#width, this.#arena];
    let sum = 0;
    for (let row = 0; row < labels.length; row++) sum += values[row];
    const mean = sum / labels.length;
    for (let row = 0; row < labels.length; row++) x[row * width + col] = labels[row] * (values[row] - mean);
    this.#means[col] = mean;
  }

  fit(cost: number, random: Random): { weights: Float32Array; intercept: number } {
    const { kernels, at, x, alphas, weights, slack } = this.#arena;
    const [rows, cols] = [this.#labels.length, this.#means.length];
    const constant = this.#addConstant();
    const order = new Uint32Array(x.buffer, this.#arena.order.byteOffset, rows);
    for (let row = 0; row < rows; row++) order[row] = row;
    alphas.fill(0);
    weights.fill(0);
    slack[0] = Number.POSITIVE_INFINITY;
    let multiplier = 0;
    for (let active = rows, visits = 0; visits < PASSES * rows; ) {
      const visited = active;
      visits += visited;
      active = kernels.sweep(
        at.x,
        this.#width,
        at.norms,
        at.order,
        active,
        random.int(2 ** 32),
        cost,
        at.alphas,
        at.weights,
        at.slack,
      );
      // This is constant · Σ αᵢ yᵢ, which is zero at the optimum of an SVM with a free intercept.
      const imbalance = weights[cols] - multiplier;
      multiplier += imbalance;
      weights[cols] += imbalance;
      const converged = slack[0] < TOLERANCE && Math.abs(imbalance * constant) < TOLERANCE / 10;
      if (converged && visited === rows) break;
      if (converged || active === 0 || visits % (20 * rows) < visited) {
        [active, slack[0]] = [rows, Number.POSITIVE_INFINITY];
      }
    }
    const intercept = this.#means.reduce(
      (sum, mean, col) => sum - weights[col] * mean,
      multiplier * constant,
    );
    return { weights: weights.slice(0, cols), intercept };
  }

  /** Writes the constant column, on the scale of the others, and the rows' squared lengths. Returns the constant. */
  #addConstant(): number {
    const { x, norms } = this.#arena;
    const [labels, width, cols] = [this.#labels, this.#width, this.#means.length];
    let total = 0;
    for (let row = 0; row < labels.length; row++) {
      let norm = 0;
      for (let at = row * width; at < row * width + cols; at++) norm += x[at] * x[at];
      norms[row] = norm;
      total += norm;
    }
    const constant = Math.max(0.01, Math.sqrt(total / labels.length) / 3);
    for (let row = 0; row < labels.length; row++) {
      x[row * width + cols] = labels[row] * constant;
      norms[row] += constant * constant;
    }
    return constant;
  }
}
