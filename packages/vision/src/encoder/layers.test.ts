import { silentReporter } from '@fewfold/core';
import { buildModel } from '@fewfold/onnx';
import { expect, it } from 'vitest';
import { integers, node, weights } from '../../../../test/support/toy.js';
import { ModelResources } from '../model-resources.js';
import { modelFromBytes } from '../onnx/model-file.js';

const block = (i) => [
  node('Softmax', [`block${i - 1}`], `attention${i}`),
  node('Add', [`block${i - 1}`, `attention${i}`], `mixed${i}`),
  node('Tanh', [`mixed${i}`], `fed${i}`),
  node('Add', [`mixed${i}`, `fed${i}`], `block${i}`),
];
const graph = buildModel({
  inputs: [{ name: 'images', shape: ['n', 3, 8, 8] }],
  outputs: [{ name: 'block4', shape: ['n', 12, 7] }],
  nodes: [
    node('Reshape', ['images', 'patches'], 'tokens'),
    node('MatMul', ['tokens', 'weights'], 'embedded'),
    node('Add', ['embedded', 'positions'], 'block0'),
    ...[1, 2, 3, 4].flatMap(block),
  ],
  initializers: [
    integers('patches', [0, 12, 16]),
    weights(1, [16, 7]),
    { ...weights(2, [12, 7]), name: 'positions' },
  ],
});

it.each([
  ['block4', { block2: [2, 4], block3: [3, 4], block4: [4, 4] }],
  ['block3', { mixed2: [2, 3], mixed3: [3, 3], block3: [3, 3] }],
  ['mixed3', { mixed2: [2, 3], block2: [2, 3], mixed3: [3, 3] }],
])('the layers of a transformer that is cut at %s keep their numbers', async (output, expected) => {
  const models = new ModelResources({
    encoders: { cut: { path: 'graph', preprocess: {}, output, pool: 'mean' } },
    locate: async (path) => modelFromBytes(path, { graph, weights: [] }),
    threads: 1,
    device: 'cpu',
    reporter: silentReporter,
  });
  const layers = await (await models.encoder('cut')).layers();
  expect(Object.fromEntries(layers.map(({ name, depth }) => [name, depth]))).toEqual(expected);
});
