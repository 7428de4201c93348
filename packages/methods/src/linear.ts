// The baseline of "Rethinking Few-Shot Image Classification" (Tian et al., 2020): logistic regression on the
// support set's unit-length embeddings. With several shots it can learn which directions matter.
import {
  classMeans,
  meanOf,
  type ScorerType,
  similarity,
  trainMean,
  unit,
  type Vector,
} from '@fewfold/core/toolkit';
import { fitLogistic } from './logistic.js';
import * as option from './options.js';

export const linear: ScorerType<{ readonly encoder: string; readonly penalty: number }> = {
  role: 'plugin',
  auto: { rank: -1 },
  options: {
    required: ['encoder'],
    properties: {
      encoder: option.encoder,
      penalty: { ...option.positive('L2 penalty: 1/C in scikit-learn.'), default: 0.1 },
    },
  },
  async create({ encoder: name, penalty }, context) {
    const encoder = await context.encoder(name);
    const centre = await trainMean(encoder, context);
    const units = (embeddings: Vector[]) => embeddings.map((embedding) => unit(embedding, centre));
    return {
      scoreKind: 'logits',
      traits: { transductive: encoder.batchStatistics },
      async adapt(support) {
        const shots = units(await encoder.borrow(support.images));
        // Putting the origin amid the classes does the work of an intercept.
        const origin = meanOf(classMeans(shots, support));
        const weights = fitLogistic(
          shots.map((shot) => shot.map((value, i) => value - origin[i])),
          support,
          penalty,
          context,
        );
        const metric = { distance: 'dot', centre: origin } as const;
        return {
          score: async (queries) => similarity(units(await encoder.borrow(queries)), weights, metric),
          toGraph: (graph) =>
            graph.similarity(graph.unit(graph.embeddings(encoder), centre), weights, metric),
        };
      },
    };
  },
};
