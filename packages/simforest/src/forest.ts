// Random forests (Breiman, 2001) and extremely randomised trees (Geurts, Ernst and Wehenkel, 2006), with
// scikit-learn's rules: Gini impurity, fresh candidate columns at every split, constant columns not counted among
// them, and a probability that is the mean over the trees of the leaf's share of class 1.
import { type BinaryLearner, createRandom, inLanes } from '@fewfold/core/toolkit';
import { lanesFor, spans } from './arena.js';
import { checkCounts, checkTrainingSet } from './checks.js';
import { binRows } from './grid.js';
import { loadTrees } from './tree-classifier.js';
import { saveTrees } from './trees.js';

/** The value of a leaf that holds only class 1. */
const LEAF_ONE = 255;
const TREES_PER_JOB = 4;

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
    async fit(data, labels, settings) {
      checkTrainingSet(data, labels);
      const { rows, cols } = data;
      const progress = settings.progress('growing trees', trees);
      try {
        const { arena, grid, columns, stride } = await binRows(data, settings.threads);
        const shared = [columns, stride, arena.copy(labels), rows, cols, grid.bins];
        const random = createRandom(settings.seed, 'trees');
        const seeds = Array.from({ length: trees }, () => random.int(2 ** 32));
        const jobs = spans(trees, TREES_PER_JOB);
        const workers = Math.min(settings.threads, jobs.length);
        const lanes = Array.from({ length: lanesFor(workers) }, () => ({
          nodes: Array.from({ length: TREES_PER_JOB }, () => arena.array(Int32Array, 4 * rows)),
          scratch: arena.array(Uint8Array, 16384 + 4 * cols + 40 * rows),
        }));
        const grown = await inLanes(jobs, lanes.length, async ([start, end], lane) => {
          const { nodes, scratch } = lanes[lane];
          const calls = seeds
            .slice(start, end)
            .map((seed, i) => [...shared, maxFeatures, minLeaf, Number(extra), seed, nodes[i], scratch]);
          const sizes = await arena.run(lane, workers, 'growTree', calls);
          progress.advance(end - start);
          return sizes.map((size, i) => nodes[i].slice(0, 2 * size));
        });
        return saveTrees({ grid, trees: grown.flat(), divisor: trees * LEAF_ONE, link: 'identity' });
      } finally {
        progress.finish();
      }
    },
  };
}
