// A plug-in from the baseline's own encoder. One forward pass holds far more than its output shows. This reads several
// layers in several ways, gives each a score, and adds the scores with weights that are fitted on held-out images.
import { type BinaryLearner, pack, type ScorerType, unpack } from '@fewfold/core/toolkit';
import * as option from '../options.js';
import { choicesOf } from './choices.js';
import { fitSelf } from './fit.js';
import { ingredientsOf } from './ingredients.js';
import { type OpenReading, selfModel } from './model.js';
import { FORMAT, type SelfOptions, type SelfState, USES } from './state.js';

/** `learners` are the pair classifiers that may combine its scores, by name. */
export function selfType(learners: Readonly<Record<string, BinaryLearner>>): ScorerType<SelfOptions> {
  return {
    role: 'plugin',
    followsScorer: true,
    auto: { rank: -4 },
    options: {
      required: ['encoder'],
      properties: {
        encoder: option.encoder,
        use: {
          type: 'array',
          items: { enum: USES },
          uniqueItems: true,
          default: USES,
          description: 'The kinds of ingredient that it may use.',
        },
        combine: {
          enum: ['sum', ...Object.keys(learners)],
          description: 'What combines the scores. Default: their weighted sum.',
        },
        transductive: {
          type: 'boolean',
          description: 'Refine the scores over the batch of queries, if val finds that better.',
        },
      },
    },
    variants: {
      transductive: { transductive: true },
      ...Object.fromEntries(Object.keys(learners).map((combine) => [combine, { combine }])),
    },
    async create(options, context) {
      // Bundles of every version of the state have it under this key.
      const bytes = await context.fitted('self/1', async () =>
        pack(FORMAT, await fitSelf(options, learners, context)),
      );
      const state = unpack<SelfState>(FORMAT, bytes);
      const readings: OpenReading[] = [];
      for (const { changes, tree } of [state, state.readouts ?? []].flat())
        if (tree.length > 0)
          readings.push({ encoder: await context.encoder(options.encoder, changes), tree });
      const { learner } = state;
      const stacker = learner && {
        classifier: await learners[learner.name].load(learner.bytes, context.threads),
        scale: learner.scale,
      };
      const ingredients = readings.flatMap(({ tree }) => ingredientsOf(tree));
      const choices = choicesOf(state, ingredients, options, readings[0].encoder.layers !== undefined);
      return { ...selfModel(state, readings, stacker), choices };
    },
  };
}
