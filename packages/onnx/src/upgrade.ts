// A file has one opset, so graphs that are joined must be raised to the newest among them. These are the changes,
// from opset 7 on, that would break an operator of a trained network. Most turned an attribute into an input.
import type { Attributes, GraphValue, GraphWriter } from '@fewfold/core';
import { nodeProto } from './build.js';
import type { AttributeProto, NodeProto } from './proto.js';

const REDUCTIONS = ['L1', 'L2', 'LogSum', 'LogSumExp', 'Max', 'Mean', 'Min', 'Prod', 'SumSquare'];

/** The opset of the change, and the attributes that became the inputs after the first. */
const MOVED = new Map<string, readonly [since: number, ...attributes: string[]]>([
  ['Slice', [10, 'starts', 'ends', 'axes']],
  ['TopK', [10, 'k']],
  ['Clip', [11, 'min', 'max']],
  ['Pad', [11, 'pads', 'value']],
  ['Dropout', [12, 'ratio']],
  ['ReduceSum', [13, 'axes']],
  ['Split', [13, 'split']],
  ['Squeeze', [13, 'axes']],
  ['Unsqueeze', [13, 'axes']],
  ...REDUCTIONS.map((name) => [`Reduce${name}`, [18, 'axes']] as const),
]);

/** The node as opset 18 and later have it. `node` writes others ahead of it. */
export function upgraded(original: NodeProto, opset: number, node: GraphWriter['node']): NodeProto {
  if (original.domain && original.domain !== 'ai.onnx') return original;
  let { opType, input, attribute } = original;
  const take = (name: string): AttributeProto | undefined => {
    const found = attribute.find((each) => each.name === name);
    attribute = attribute.filter((each) => each !== found);
    return found;
  };
  const set = (attributes: Attributes): void => {
    attribute = [...attribute, ...nodeProto({ op: opType, inputs: [], outputs: [], attributes }).attribute];
  };
  const asInput = (name: string): GraphValue => {
    const found = take(name);
    if (!found) return '';
    if (found.type === FLOAT) return node('CastLike', [found.f ?? 0, input[0]]);
    // Not through numbers: "to the end" is the largest int64.
    const data = BigInt64Array.from(found.type === INT ? [found.i ?? 0] : (found.ints ?? []), (each) =>
      BigInt(`${each}`),
    );
    return node('Identity', [data]);
  };

  const [since = 0, ...moved] = MOVED.get(opType) ?? [];
  if (opset < since) {
    input = [input[0], ...moved.map(asInput)];
    while (input.at(-1) === '') input.pop();
  }
  if (opType === 'BatchNormalization') take('spatial');
  if (opType === 'Split' && opset < 18 && !input[1]) set({ num_outputs: original.output.length });
  if ((opType === 'Upsample' || opType === 'Resize') && opset < 11) {
    input = [input[0], '', input[1] ?? node('Identity', [new Float32Array(take('scales')?.floats ?? [])])];
    opType = 'Resize';
    set({ coordinate_transformation_mode: 'asymmetric', nearest_mode: 'floor' });
  }
  if (/^(Log)?Softmax$/.test(opType) && opset < 13) {
    // It took all the axes from `axis` on as one.
    const rows = node(opType, [node('Flatten', input, { axis: Number(take('axis')?.i ?? 1) })]);
    [opType, input] = ['Reshape', [rows, node('Shape', input)]];
  }
  return { ...original, opType, input, attribute };
}

/** AttributeProto.AttributeType */
const [FLOAT, INT] = [1, 2];
