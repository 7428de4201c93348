// FEAT (Ye, Hu, Zhan and Sha, 2020). A set-to-set function moves the prototypes apart for the task at hand, and
// queries are then compared with them as in a ProtoNet. In FEAT that function is one layer of self-attention.
import { rowsOf, type ScorerType, stack, type Vector } from '@fewfold/core/toolkit';
import { concurrently, dataOf, requireWidth, runByPosition, wrongInputs } from './graphs.js';
import * as option from './options.js';
import { nearestPrototype, type ProtoNetOptions, protonetProperties } from './protonet.js';

export const feat: ScorerType<ProtoNetOptions & { readonly head: string }> = {
  role: 'baseline',
  mustBeGiven: ['distance', 'temperature'],
  options: {
    required: ['encoder', 'head'],
    properties: { ...protonetProperties, head: option.head('[episodes, way, D] → the same shape') },
  },
  async create(options, context) {
    const encoder = await context.encoder(options.encoder);
    const head = await context.graph(options.head);
    const { shape } = head.inputs[0];
    // An attention module exported bare takes the same tensor three times: as query, key and value.
    if (![1, 3].includes(head.inputs.length) || ![2, 3].includes(shape.length)) {
      throw wrongInputs(head, 'prototypes, [episodes, way, D]');
    }
    requireWidth(shape.at(-1), encoder.width, encoder);
    const episodes = shape.length === 3 ? [shape[0] ?? 1] : [];

    const adaptPrototypes = async (prototypes: Vector[]): Promise<Vector[]> => {
      const { rows, cols } = stack(prototypes);
      const { data } = stack(new Array(episodes[0] ?? 1).fill(prototypes).flat());
      const input = { shape: [...episodes, rows, cols], data };
      const [adapted] = await runByPosition(head, [input, input, input]);
      return rowsOf({ rows, cols, data: dataOf(adapted, data.length, 'one adapted prototype per class') });
    };
    const model = nearestPrototype(encoder, options, adaptPrototypes);
    return concurrently({ ...model, traits: { ...model.traits, way: shape.at(-2) ?? undefined } }, context);
  },
};
