import { buildModel, type OnnxNode, type OnnxTensor } from '@fewfold/onnx';
import type { ImageShape } from './images.js';
import { BATCH_NORM_EPSILON, type ConvWeights, type Layers, type Network, paddingOf } from './networks.js';

/** An ONNX graph from `images` [batch, channels, size, size] to `embeddings` [batch, width]. */
export function exportEncoder(
  network: Network,
  weights: readonly ConvWeights[],
  { size, channels, width }: ImageShape & { readonly width: number },
): Uint8Array {
  const nodes: OnnxNode[] = [];
  const initializers: OnnxTensor[] = [];
  const node = (op: string, inputs: string[], attributes?: OnnxNode['attributes']) => {
    const output = `${op.toLowerCase()}${nodes.length}`;
    nodes.push({ op, inputs, outputs: [output], attributes });
    return output;
  };
  let next = 0;
  const layers: Layers<string> = {
    conv: (x, _channels, kernel, stride) => {
      const folded = foldBatchNorm(`layer${next}`, weights[next++], kernel);
      initializers.push(...folded);
      return node('Conv', [x, ...folded.map(({ name }) => name)], windowOf(kernel, stride));
    },
    relu: (x) => node('Relu', [x]),
    maxPool: (x, kernel) => node('MaxPool', [x], windowOf(kernel, 2)),
    add: (a, b) => node('Add', [a, b]),
    average: (x) => node('Flatten', [node('GlobalAveragePool', [x])]),
    unit: (x) => node('LpNormalization', [x]),
  };
  nodes.push({ op: 'Identity', inputs: [network(layers, 'images')], outputs: ['embeddings'] });
  return buildModel({
    inputs: [{ name: 'images', shape: ['batch', channels, size, size] }],
    outputs: [{ name: 'embeddings', shape: ['batch', width] }],
    nodes,
    initializers,
  });
}

function windowOf(kernel: number, stride: number): OnnxNode['attributes'] {
  return {
    kernel_shape: [kernel, kernel],
    strides: [stride, stride],
    pads: Array(4).fill(paddingOf(kernel)),
  };
}

/** The weight [outputs, inputs, kernel, kernel] and bias of one convolution that also normalises. */
function foldBatchNorm(name: string, weights: ConvWeights, side: number): OnnxTensor[] {
  const { kernel, scale, offset, mean, variance } = weights;
  const outputs = scale.length;
  const taps = side * side;
  const inputs = kernel.length / taps / outputs;
  const gain = scale.map((value, o) => value / Math.sqrt(variance[o] + BATCH_NORM_EPSILON));
  const weight = new Float32Array(kernel.length);
  for (let tap = 0, from = 0; tap < taps; tap++) {
    for (let i = 0; i < inputs; i++) {
      for (let o = 0; o < outputs; o++) weight[(o * inputs + i) * taps + tap] = kernel[from++] * gain[o];
    }
  }
  return [
    { name: `${name}.weight`, shape: [outputs, inputs, side, side], data: weight },
    { name: `${name}.bias`, shape: [outputs], data: offset.map((value, o) => value - mean[o] * gain[o]) },
  ];
}
