// InfoPatch (Liu et al., 2021). Its patches serve training alone. At test time it is a ProtoNet on the spatial mean
// of the feature map, scored by a scaled cosine.
import type { ScorerType } from '@fewfold/core/toolkit';
import * as option from './options.js';
import { nearestPrototype } from './protonet.js';

export const infopatch: ScorerType<{ readonly encoder: string; readonly scale: number }> = {
  role: 'baseline',
  averagesMaps: true,
  options: {
    required: ['encoder'],
    properties: {
      encoder: option.encoder,
      scale: { type: 'number', exclusiveMinimum: 0, default: 7, description: 'Multiplies the cosine.' },
    },
  },
  async create({ encoder, scale }, context) {
    const pooled = await context.encoder(encoder, { pool: 'mean' });
    return nearestPrototype(pooled, { distance: 'cosine', temperature: 1 / scale });
  },
};
