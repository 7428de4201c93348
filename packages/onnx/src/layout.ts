import type { GraphProto } from './proto.js';

export type Layout = 'channels-first' | 'channels-last';

/** ONNX defines these on [batch, channels, height, width] alone. */
const CHANNELS_FIRST =
  /^(Conv|ConvTranspose|QLinearConv|ConvInteger|(Max|Average|Lp)Pool|BatchNormalization)$/;
/** These leave each axis of their first input where it was. */
const KEEPS_AXES =
  /^(Identity|Cast|Add|Sub|Mul|Div|Concat|Clip|Dropout|(Leaky|P)?Relu|Elu|Gelu|Tanh|(Hard)?Sigmoid|HardSwish|LayerNormalization|(Deq|Q)uantizeLinear)$/;

/** Where a feature map has its channels, if the nodes that make it show that. */
export function layoutOf(graph: GraphProto, tensor: string): Layout | undefined {
  let name = tensor;
  for (const { opType, input, output, attribute } of graph.node.toReversed()) {
    if (!output.includes(name)) continue;
    if (CHANNELS_FIRST.test(opType)) return 'channels-first';
    if (opType === 'Transpose') {
      const permutation = attribute[0]?.ints?.join();
      if (permutation === '0,2,3,1') return 'channels-last';
      return permutation === '0,3,1,2' ? 'channels-first' : undefined;
    }
    if (!KEEPS_AXES.test(opType)) break;
    [name] = input;
  }
  return undefined;
}
