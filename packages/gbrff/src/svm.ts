// A linear SVM by dual coordinate descent with shrinking (Hsieh, Chang, Lin, Keerthi and Sundararajan, 2008).
// That method has no intercept. Here a constant column carries one, and the method of multipliers lifts its penalty.
import type { Random } from '@fewfold/core/toolkit';
import { type Arena, createArena, roundUp } from './arena.js';

/** On the margins, which are near 1. */
const TOLERANCE = 0.02;
/** The work allowed, in visits per row. Only a large cost on overlapping classes uses it up. */
const PASSES = 200;

/** Minimises ½‖v‖² + cost · Σᵢ max(0, 1 − yᵢ (v · xᵢ + intercept)). */
type Solver = (cost: number, random: Random) => { weights: Float32Array; intercept: number };

/** `labels` holds ±1. It asks for each column once, in order. */
export function linearSvm(labels: Int8Array, cols: number, columnOf: (col: number) => Float32Array): Solver {
  const rows = labels.length;
  // The columns, the constant one after them, and padding.
  const width = roundUp(cols + 1, 8);
  const perRow = { norms: rows, order: rows, alphas: rows };
  const arena = createArena({ x: rows * width, ...perRow, weights: width, slack: 1 });
  const { kernels, at, x, alphas, weights, slack } = arena;
  const order = new Uint32Array(x.buffer, at.order, rows);
  const problem = [at.x, width, at.norms, at.order, at.alphas, at.weights, at.slack];
  // Columns are centred. That moves only the intercept, and the descent converges far sooner.
  const means = Array.from({ length: cols }, (_, col) => {
    const values = columnOf(col);
    let sum = 0;
    for (let row = 0; row < rows; row++) sum += values[row];
    const mean = sum / rows;
    for (let row = 0; row < rows; row++) x[row * width + col] = labels[row] * (values[row] - mean);
    return mean;
  });
  const constant = addConstant(arena, labels, cols, width);

  return (cost, random) => {
    for (let row = 0; row < rows; row++) order[row] = row;
    alphas.fill(0);
    weights.fill(0);
    slack[0] = Number.POSITIVE_INFINITY;
    let multiplier = 0;
    for (let active = rows, visits = 0; visits < PASSES * rows; ) {
      const visited = active;
      visits += visited;
      active = kernels.sweep(...problem, cost, active, random.int(2 ** 32));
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
    const intercept = means.reduce((sum, mean, col) => sum - weights[col] * mean, multiplier * constant);
    return { weights: weights.slice(0, cols), intercept };
  };
}

/** Writes the constant column, on the scale of the others, and the rows' squared lengths. Returns the constant. */
function addConstant({ x, norms }: Arena<'x' | 'norms'>, labels: Int8Array, cols: number, width: number) {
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
