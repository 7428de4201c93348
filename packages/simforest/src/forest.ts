// Random forests (Breiman, 2001) and extremely randomised trees (Geurts, Ernst and Wehenkel, 2006), with
// scikit-learn's rules: Gini impurity, fresh candidate columns at every split, constant columns not counted among
// them, and a probability that is the mean over the trees of the leaf's share of class 1.
import { type BinaryLearner, createRandom } from '@fewfold/core/toolkit';
import { checkCounts, checkedFit } from './checks.js';
import { binRows } from './grid.js';
import { createLanes } from './lanes.js';
import { loadTrees } from './tree-classifier.js';
import { saveTrees } from './trees.js';

/** The value of a leaf that holds only class 1. */
const LEAF_ONE = 255;

export interface ForestOptions {
  /** Default 200. */
  readonly trees?: number;
  /** Candidate columns for each split. Default 4. */
  readonly maxFeatures?: number;
  /** The least number of rows in a leaf; a row drawn twice counts twice. Default 1. */
  readonly minLeaf?: number;
}

/** Each tree sees a bootstrap sample, and takes the best cut of each candidate column. */
export function randomForest(options: ForestOptions = {}): BinaryLearner {
  return forest(options, false);
}

/** Each tree sees every row, and takes one random cut of each candidate column. */
export function extraTrees(options: ForestOptions = {}): BinaryLearner {
  return forest(options, true);
}

function forest({ trees = 200, maxFeatures = 4, minLeaf = 1 }: ForestOptions, extra: boolean): BinaryLearner {
  checkCounts({ trees, maxFeatures, minLeaf });
  return {
    load: loadTrees,
    fit: checkedFit('growing trees', trees, async (data, labels, settings, progress) => {
      const { arena, grid, table } = binRows(data);
      const task = arena.record(...table, arena.copy(labels), maxFeatures, minLeaf, Number(extra));
      const random = createRandom(settings.seed, 'trees');
      const seeds = Array.from({ length: trees }, () => random.int(2 ** 32));
      const lanes = createLanes(arena, settings.threads, 1, () => ({
        nodes: arena.array(Int32Array, 4 * data.rows),
        scratch: arena.array(Uint8Array, 16384 + 4 * data.cols + 40 * data.rows),
      }));
      const grown = await lanes(trees, async ({ start, call }, { nodes, scratch }) => {
        const size = await call('growTree', task, seeds[start], nodes, scratch);
        progress.advance(1);
        return nodes.slice(0, 2 * size);
      });
      return saveTrees({ grid, trees: grown, divisor: trees * LEAF_ONE, link: 'identity' });
    }),
  };
}
