import type { Tensor } from '@fewfold/core';
import { Composer } from '@fewfold/onnx';
import type { ImageShape } from './images.js';
import type { Learner } from './learner.js';
import { BATCH_NORM_EPSILON, type ConvWeights, type Layers, type Network, paddingOf } from './networks.js';

/** An ONNX graph from `images` [batch, channels, size, size] to `embeddings` [batch, width]. */
export function exportEncoder(
  network: Network,
  learner: Learner,
  { size, channels }: ImageShape,
): Uint8Array {
  const graph = new Composer(17);
  const { node } = graph;
  let next = 0;
  const layers: Layers<string> = {
    conv: (x, _channels, kernel, stride) =>
      node('Conv', [x, ...foldBatchNorm(learner.convs[next++])], windowOf(kernel, stride)),
    relu: (x) => node('Relu', [x]),
    maxPool: (x, kernel) => node('MaxPool', [x], windowOf(kernel, 2)),
    add: (a, b) => node('Add', [a, b]),
    average: (x) => node('Flatten', [node('GlobalAveragePool', [x])]),
    unit: (x) => node('LpNormalization', [x]),
  };
  graph.define('embeddings', network(layers, 'images'));
  const input = { name: 'images', shape: ['batch', channels, size, size] };
  return graph.finish([input], [{ name: 'embeddings', shape: ['batch', learner.width] }]);
}

function windowOf(kernel: number, stride: number) {
  const pads = Array(4).fill(paddingOf(kernel));
  return { kernel_shape: [kernel, kernel], strides: [stride, stride], pads };
}

/** The weight [outputs, inputs, side, side] and bias of one convolution that also normalises. */
function foldBatchNorm(weights: ConvWeights): [Tensor, Float32Array] {
  const valuesOf = (key: keyof ConvWeights) => weights[key].dataSync<'float32'>();
  const kernel = valuesOf('kernel');
  const mean = valuesOf('mean');
  const variance = valuesOf('variance');
  const [side, , inputs, outputs] = weights.kernel.shape;
  const taps = side * side;
  const gain = valuesOf('scale').map((value, o) => value / Math.sqrt(variance[o] + BATCH_NORM_EPSILON));
  const data = new Float32Array(kernel.length);
  for (let tap = 0, from = 0; tap < taps; tap++) {
    for (let i = 0; i < inputs; i++) {
      for (let o = 0; o < outputs; o++) data[(o * inputs + i) * taps + tap] = kernel[from++] * gain[o];
    }
  }
  const bias = valuesOf('offset').map((value, o) => value - mean[o] * gain[o]);
  return [{ shape: [outputs, inputs, side, side], data }, bias];
}
