// The npm package ml-random-forest, for small jobs. It draws `maxFeatures` columns once for each tree, not at each
// split, and its search for a split takes time that grows with the square of the rows.
import {
  type BinaryClassifier,
  type BinaryLearner,
  createRandom,
  type Format,
  type Matrix,
  pack,
  unpack,
} from '@fewfold/core/toolkit';
import type { RandomForestClassifier } from 'ml-random-forest';
import { checkCounts, checkedFit, checkWidth } from './checks.js';
import type { ForestOptions } from './forest.js';

const FORMAT: Format = { name: 'ml-random-forest model', version: 1 };
/** For one tree, one column and one pair of rows. Measured; slow machines take several times as long. */
const SECONDS_PER_STEP = 4e-8;
const WARNING_SECONDS = 300;
/** To the package, `maxFeatures: 1` means every column. Its default `gainThreshold` leaves most trees unsplit. */
const ONE_TREE = {
  nEstimators: 1,
  maxFeatures: 1,
  replacement: false,
  noOOB: true,
  treeOptions: { gainThreshold: 0 },
};

interface Saved {
  readonly cols: number;
  /** Each tree is a forest of one on its own columns, so that progress shows and no tree copies the whole matrix. */
  readonly trees: readonly { columns: number[]; forest: ReturnType<RandomForestClassifier['toJSON']> }[];
}

export function mlRandomForest({
  trees = 200,
  maxFeatures = 4,
}: Omit<ForestOptions, 'minLeaf'> = {}): BinaryLearner {
  checkCounts({ trees, maxFeatures });
  return {
    load,
    fit: checkedFit('growing trees', trees, async (data, labels, settings, progress) => {
      const { rows, cols } = data;
      const drawn = Math.min(maxFeatures, cols);
      const seconds = SECONDS_PER_STEP * trees * drawn * rows ** 2;
      if (seconds > WARNING_SECONDS) {
        settings.warn(
          `ml-random-forest will need at least ${Math.round(seconds / 60)} minutes for ${trees} trees on ${rows} ` +
            'rows, and perhaps hours. Use fewer "pairs" or "trees", or "random-forest", which takes seconds.',
        );
      }
      const { RandomForestClassifier } = await import('ml-random-forest');
      const random = createRandom(settings.seed, 'trees');
      const grown = Array.from({ length: trees }, () => {
        const columns = random.sample(cols, drawn);
        const forest = new RandomForestClassifier({ ...ONE_TREE, seed: random.int(2 ** 31) });
        forest.train(select(data, columns), Array.from(labels));
        progress.advance(1);
        // `toJSON` alone leaves class instances inside.
        return { columns, forest: JSON.parse(JSON.stringify(forest)) };
      });
      return pack(FORMAT, { cols, trees: grown } satisfies Saved);
    }),
  };
}

async function load(bytes: Uint8Array): Promise<BinaryClassifier> {
  const { RandomForestClassifier } = await import('ml-random-forest');
  const saved = unpack<Saved>(FORMAT, bytes);
  const trees = saved.trees.map(({ columns, forest }) => ({
    columns,
    tree: RandomForestClassifier.load(forest),
  }));
  return {
    // The package's `predictProbability` loses the first tree's vote, so the votes are counted here.
    async predict(data) {
      checkWidth(data, saved.cols);
      const votes = new Float32Array(data.rows);
      for (const { columns, tree } of data.rows > 0 ? trees : []) {
        for (const [row, vote] of tree.predict(select(data, columns)).entries()) votes[row] += vote;
      }
      return votes.map((count) => count / trees.length);
    },
  };
}

function select({ rows, cols, data }: Matrix, columns: readonly number[]): number[][] {
  return Array.from({ length: rows }, (_, row) => columns.map((col) => data[row * cols + col]));
}
