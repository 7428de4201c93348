// SimForest: An Efficient Plug-in to Boost Few-Shot Learning Performance. A random forest learns from pairs of
// train images whether |f(a) − f(b)| is that of one class, and then compares each query with each class mean.
import {
  createPairScorer,
  definePlugin,
  type PairOptions,
  pairOptions,
  type ScorerType,
  tunedPairOptions,
} from '@fewfold/core/toolkit';
import { adaboost } from './adaboost.js';
import { extraTrees, type ForestOptions, randomForest } from './forest.js';
import { mlRandomForest } from './ml-random-forest.js';
import { mlp } from './mlp.js';

/** Each learner, and the counts that it does without. */
const CLASSIFIERS = {
  'random-forest': { learner: randomForest, idle: ['epochs'] },
  'extra-trees': { learner: extraTrees, idle: ['epochs'] },
  adaboost: { learner: adaboost, idle: ['maxFeatures', 'minLeaf', 'epochs'] },
  mlp: { learner: mlp, idle: ['trees', 'maxFeatures', 'minLeaf'] },
  'ml-random-forest': { learner: mlRandomForest, idle: ['minLeaf', 'epochs'] },
} as const;

interface SimforestOptions extends PairOptions, ForestOptions {
  readonly classifier: keyof typeof CLASSIFIERS;
  readonly epochs?: number;
}

const count = (value: number, description: string) => ({
  type: 'integer',
  minimum: 1,
  default: value,
  description,
});

const COUNTS = {
  trees: count(200, 'The number of trees, or of stumps for "adaboost".'),
  maxFeatures: count(4, 'Candidate features for each split, or for each tree in "ml-random-forest".'),
  minLeaf: count(1, 'The least number of pairs in a leaf of "random-forest" or "extra-trees".'),
  epochs: count(5, 'Passes over the pairs, for "mlp".'),
};

const simforest: ScorerType<SimforestOptions> = {
  role: 'plugin',
  auto: { rank: 1, variant: 'tuned' },
  options: {
    required: ['encoder'],
    properties: {
      ...pairOptions,
      classifier: {
        enum: Object.keys(CLASSIFIERS),
        default: 'random-forest',
        description: 'What learns whether a pair shares a class.',
      },
      ...COUNTS,
    },
  },
  variants: { tuned: { ...tunedPairOptions, classifier: 'extra-trees', maxFeatures: 2, minLeaf: 20 } },
  create(options, context) {
    const { classifier } = options;
    const { learner, idle } = CLASSIFIERS[classifier];
    for (const key of idle) {
      if (options[key] !== COUNTS[key].default) context.warn(`"${key}" has no effect on ${classifier}.`);
    }
    return createPairScorer(options, learner(options), context);
  },
};

export const simforestPlugin = definePlugin({ name: 'simforest', version: '1', scorers: { simforest } });
