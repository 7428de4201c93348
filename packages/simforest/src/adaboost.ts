// AdaBoost (Freund and Schapire, 1997) on decision stumps. Each round takes the stump with the least weighted error,
// and shifts weight to the rows that it gets wrong. The weighted vote estimates the log-odds (Friedman, Hastie and
// Tibshirani, 2000).
import type { BinaryLearner } from '@fewfold/core/toolkit';
import { roundUp } from './arena.js';
import { checkCounts, checkedFit } from './checks.js';
import { type BinnedRows, binRows } from './grid.js';
import { createLanes } from './lanes.js';
import { loadTrees } from './tree-classifier.js';
import { saveTrees } from './trees.js';

/** Leaves are whole numbers, in units of one part in this many. */
const VOTE_UNIT = 4096;
/** Stands in for an error of zero, whose vote would be infinite. */
const LEAST_ERROR = 1e-6;

interface Stump {
  readonly col: number;
  readonly cut: number;
  /** 1 − 2 × the weighted error of calling the bins from `cut` up class 1. Negative where the reverse is better. */
  readonly edge: number;
}

/** `trees` is the number of stumps, 200 by default. */
export function adaboost({ trees: rounds = 200 }: { readonly trees?: number } = {}): BinaryLearner {
  checkCounts({ trees: rounds });
  return {
    load: loadTrees,
    fit: checkedFit('boosting', rounds, async (data, labels, settings, progress) => {
      const binned = binRows(data);
      const { arena, grid, columns, stride } = binned;
      // Signed by class, and their sizes sum to 1.
      const weights = arena.array(Float64Array, data.rows);
      for (let row = 0; row < data.rows; row++) weights[row] = (2 * labels[row] - 1) / data.rows;
      const findStump = stumpFinder(binned, weights, settings.threads);
      const trees: Int32Array[] = [];
      while (trees.length < rounds) {
        const { col, cut, edge } = await findStump();
        const error = Math.max(LEAST_ERROR, (1 - Math.abs(edge)) / 2);
        const logOdds = Math.sign(edge) * Math.log((1 - error) / error);
        const vote = Math.round(logOdds * VOTE_UNIT);
        trees.push(Int32Array.of((col << 8) | cut, 1, -vote, 0, vote, 0));
        progress.advance(1);
        if (vote === 0 || error === LEAST_ERROR) break;
        // Afterwards the rows that the stump gets wrong hold half of the weight.
        const [ifAgreeing, otherwise] = [1 / (1 + edge), 1 / (1 - edge)];
        for (let row = 0; row < data.rows; row++) {
          const agrees = Number(columns[col * stride + row] >= cut) === labels[row];
          weights[row] *= agrees ? ifAgreeing : otherwise;
        }
      }
      return saveTrees({ grid, trees, divisor: VOTE_UNIT, link: 'logistic' });
    }),
  };
}

/** Finds the best stump for whatever `weights`, an array of the arena, holds at the time. */
export function stumpFinder(
  binned: BinnedRows,
  weights: Float64Array,
  threads: number,
): () => Promise<Stump> {
  const { arena } = binned;
  const { bins, lows } = binned.grid;
  const cols = lows.length;
  const table = arena.record(...binned.table);
  const sums = arena.array(Float64Array, roundUp(cols, 4) * bins);
  const lanes = createLanes(arena, threads, roundUp(cols / threads, 64), () => ({}));
  return async () => {
    await lanes(cols, async (job) => job.call('sumWeights', table, job.start, job.end, weights, sums));
    // Cut 0 leaves nothing below it, and stands for the stump that always gives one answer.
    let best = { col: 0, cut: 0, edge: 0 };
    for (let col = 0; col < cols; col++) {
      let edge = 0;
      for (let bin = 0; bin < bins; bin++) edge += sums[col * bins + bin];
      for (let cut = 0; cut < bins; cut++) {
        if (Math.abs(edge) > Math.abs(best.edge)) best = { col, cut, edge };
        edge -= 2 * sums[col * bins + cut];
      }
    }
    return best;
  };
}
