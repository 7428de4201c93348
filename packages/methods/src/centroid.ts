// The control, after SimpleShot (Wang et al., 2019): centre, scale to unit length, average, take the cosine. It
// learns nothing but a mean, so its gain is what the plug-in's encoder is worth by itself.
import { classMeans, type ScorerType, similarity, trainMean, unit } from '@fewfold/core/toolkit';
import * as option from './options.js';

export const centroid: ScorerType<{ readonly encoder: string; readonly temperature: number }> = {
  role: 'plugin',
  control: true,
  auto: { rank: -2 },
  options: {
    required: ['encoder'],
    properties: {
      encoder: option.encoder,
      temperature: { ...option.positive('Divides the scores.'), default: 1 },
    },
  },
  async create({ encoder: name, temperature }, context) {
    const encoder = await context.encoder(name);
    const centre = await trainMean(encoder, context);
    return {
      scoreKind: 'logits',
      traits: { transductive: encoder.batchStatistics },
      async adapt(support) {
        const shots = (await encoder.borrow(support.images)).map((embedding) => unit(embedding, centre));
        const centroids = classMeans(shots, support);
        const metric = { distance: 'cosine', temperature, centre } as const;
        return {
          score: async (queries) => similarity(await encoder.borrow(queries), centroids, metric),
          toGraph: (graph) => graph.similarity(graph.embeddings(encoder), centroids, metric),
        };
      },
    };
  },
};
