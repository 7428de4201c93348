// AdaBoost (Freund and Schapire, 1997) on decision stumps. Each round takes the stump with the least weighted error,
// and shifts weight to the rows that it gets wrong. The weighted vote estimates the log-odds (Friedman, Hastie and
// Tibshirani, 2000).
import { type BinaryLearner, inLanes } from '@fewfold/core/toolkit';
import { roundUp, spans } from './arena.js';
import { checkCounts, checkTrainingSet } from './checks.js';
import { type BinnedRows, binRows } from './grid.js';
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
    async fit(data, labels, settings) {
      checkTrainingSet(data, labels);
      const progress = settings.progress('boosting', rounds);
      try {
        const binned = await binRows(data, settings.threads);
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
      } finally {
        progress.finish();
      }
    },
  };
}

/** Finds the best stump for whatever `weights`, an array of the arena, holds at the time. */
export function stumpFinder(
  { arena, grid, columns, stride }: BinnedRows,
  weights: Float64Array,
  threads: number,
): () => Promise<Stump> {
  const cols = grid.lows.length;
  const results = arena.array(Float64Array, 2 * cols);
  const calls = spans(cols, roundUp(cols / threads, 64)).map(([start, end]) => [
    ...[columns.subarray(start * stride), stride, end - start, weights, weights.length, grid.bins],
    ...[results.subarray(2 * start), arena.array(Uint8Array, 8192)],
  ]);
  return async () => {
    await inLanes(calls, calls.length, (args, lane) => arena.run(lane, calls.length, 'findStumps', [args]));
    let best = 0;
    for (let col = 1; col < cols; col++) {
      if (Math.abs(results[2 * col + 1]) > Math.abs(results[2 * best + 1])) best = col;
    }
    return { col: best, cut: results[2 * best], edge: results[2 * best + 1] };
  };
}
