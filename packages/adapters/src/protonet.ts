// Prototypical Networks (Snell, Swersky and Zemel, 2017). A class is the mean of its support embeddings, its
// prototype, and a query belongs to the nearest one.
import {
  classMeans,
  type Distance,
  type Encoder,
  type ScorerType,
  type ScoringModel,
  type SimilarityOptions,
  scoreByPrototypes,
  similarity,
  type Vector,
} from '@fewfold/core/toolkit';
import * as option from './options.js';

export interface ProtoNetOptions {
  readonly encoder: string;
  readonly distance: Distance;
  readonly temperature: number;
}

export const protonetProperties = {
  encoder: option.encoder,
  distance: option.distance('squared-euclidean'),
  temperature: option.temperature,
};

export const protonet: ScorerType<ProtoNetOptions> = {
  role: 'baseline',
  standsIn: true,
  options: { required: ['encoder'], properties: protonetProperties },
  async create(options, context) {
    const encoder = await context.encoder(options.encoder);
    return {
      ...nearestPrototype(encoder, options),
      scoreTasks: (tasks) => scoreByPrototypes(tasks, encoder, options, context.threads),
    };
  },
};

/** `refine` may move the prototypes. Queries never pass through it. */
export function nearestPrototype(
  encoder: Encoder,
  metric: SimilarityOptions,
  refine?: (prototypes: Vector[]) => Promise<Vector[]>,
): ScoringModel {
  return {
    scoreKind: 'logits',
    traits: { transductive: encoder.batchStatistics },
    async adapt(support) {
      const means = classMeans(await encoder.borrow(support.images), support);
      const prototypes = refine ? await refine(means) : means;
      return {
        score: async (queries) => similarity(await encoder.borrow(queries), prototypes, metric),
        toGraph: (graph) => graph.similarity(graph.embeddings(encoder), prototypes, metric),
      };
    },
  };
}
