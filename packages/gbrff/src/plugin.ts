// Our extension of the GBRFF paper, which is about tables: its classifiers judge whether two embeddings share a class.
import {
  type BinaryLearner,
  createPairScorer,
  definePlugin,
  type PairOptions,
  pairOptions,
} from '@fewfold/core';
import { examplesOf } from './inputs.js';
import { loadModel, probabilityOf, saveModel } from './model.js';
import { GBRFF_VARIANTS, type GbrffOptions, numberOptions, settingsOf } from './options.js';
import { fitModel } from './trainer.js';
import { scoreWaves } from './waves.js';

export const gbrffPlugin = definePlugin({
  name: 'gbrff',
  version: '1',
  scorers: {
    gbrff: {
      role: 'plugin',
      options: {
        required: ['encoder'],
        properties: {
          ...pairOptions,
          variant: {
            enum: GBRFF_VARIANTS,
            default: 'gbrff2',
            description: 'Which of the five methods to fit.',
          },
          ...numberOptions,
        },
      },
      create(options: PairOptions & GbrffOptions, context) {
        const { variant, rounds, frequencies, gamma, lambda, beta, cost } = options;
        const learner = gbrffLearner({ variant, rounds, frequencies, gamma, lambda, beta, cost });
        return createPairScorer(options, learner, context);
      },
    },
  },
});

export function gbrffLearner(options: GbrffOptions): BinaryLearner {
  return {
    async fit(rows, labels, { seed, progress }) {
      const examples = examplesOf(rows, labels);
      const settings = settingsOf({ ...options, seed }, rows.cols);
      const bar = progress(`Fitting ${settings.variant}`, settings.rounds);
      try {
        return saveModel({ classes: examples.names, ...fitModel(examples, settings, () => bar.advance(1)) });
      } finally {
        bar.finish();
      }
    },
    async load(bytes) {
      const {
        scaler,
        classifiers: [waves],
      } = loadModel(bytes);
      return {
        predict: async (rows) => scoreWaves(waves, scaler, rows, waves.phases.length).map(probabilityOf),
      };
    },
  };
}
