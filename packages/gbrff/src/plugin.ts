// Our extension of the GBRFF paper, which is about tables: its classifiers judge whether two embeddings share a class.
import {
  createPairScorer,
  definePlugin,
  type PairOptions,
  pairOptions,
  tunedPairOptions,
} from '@fewfold/core/toolkit';
import { gbrffLearner } from './learner.js';
import { GBRFF_VARIANTS, type GbrffOptions, numberOptions, warnOfIdle } from './options.js';

export const gbrffPlugin = definePlugin({
  name: 'gbrff',
  version: '1',
  scorers: {
    gbrff: {
      role: 'plugin',
      auto: { rank: 2, variant: 'tuned' },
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
      variants: { tuned: tunedPairOptions },
      create(options: PairOptions & GbrffOptions, context) {
        const { variant, rounds, frequencies, gamma, lambda, beta, cost } = options;
        warnOfIdle(options, context.warn);
        const learner = gbrffLearner({ variant, rounds, frequencies, gamma, lambda, beta, cost });
        return createPairScorer(options, learner, context);
      },
    },
  },
});
