// Encoders as people export them, inside an exported classifier.
import { readFileSync } from 'node:fs';
import { buildModel, decodeModel, encodeModel } from '@fewfold/onnx';
import { bundle, exportBundle } from 'fewfold';
import { expect, it } from 'vitest';
import { petProject } from './support/pets.js';
import { integers, node, TOY_CONFIG, toyEncoder, WIDTH, weights, write } from './support/toy.js';

const { toy, support, images } = await petProject();
const floats = (name, values) => ({ name, shape: [values.length], data: Float32Array.from(values) });
const before = (opset, ...nodes) => toyEncoder(1, { opset, before: nodes });
const after = (opset, ...nodes) => toyEncoder(1, { opset, after: nodes });

const convolution = (last, shape) =>
  buildModel({
    inputs: [{ name: 'images', shape: ['n', 3, 8, 8] }],
    outputs: [{ name: 'out', shape: ['n', ...shape] }],
    nodes: [
      node('Conv', ['images', 'weights'], 'map', { strides: [2, 1] }),
      node('Relu', ['map'], 'relu'),
      last,
    ],
    initializers: [weights(3, [6, 3, 2, 2]), integers('tokens', [0, 6, 28])],
  });
const tokens = convolution(node('Reshape', ['relu', 'tokens'], 'out'), [6, 28]);

function withExternalWeights() {
  const model = decodeModel(toyEncoder(1));
  const [tensor] = model.graph.initializer;
  write(toy.path('weights.bin'), Buffer.concat([Buffer.alloc(64), tensor.rawData]));
  const place = { location: 'weights.bin', offset: '64', length: `${tensor.rawData.length}` };
  const externalData = Object.entries(place).map(([key, value]) => ({ key, value }));
  model.graph.initializer[0] = {
    name: tensor.name,
    dims: tensor.dims,
    dataType: 1,
    dataLocation: 1,
    externalData,
  };
  return encodeModel(model);
}

const ENCODERS = {
  'a fixed batch': [
    toyEncoder(1, { input: { shape: [3, 3, 8, 8] }, outputs: [{ name: 'embedding', shape: [3, WIDTH] }] }),
    { flip: true },
  ],
  'uint8, channels last': [
    toyEncoder(1, {
      input: { type: 'uint8', shape: ['n', 8, 8, 3] },
      before: [node('Cast', ['images'], 'x', { to: 1 })],
    }),
    { preprocess: { color: 'bgr' }, views: ['shift', 'mirror-shift-back'] },
  ],
  float16: [
    toyEncoder(1, { input: { type: 'float16' }, before: [node('Cast', ['images'], 'x', { to: 1 })] }),
  ],
  'dynamic quantisation': [
    before(
      17,
      { op: 'DynamicQuantizeLinear', inputs: ['images'], outputs: ['q', 'scale', 'zero'] },
      node('DequantizeLinear', ['q', 'scale', 'zero'], 'x'),
    ),
  ],
  'external weights': [withExternalWeights()],
  'a newer opset': [toyEncoder(1, { opset: 21, irVersion: 10 })],
  'opset 7': [
    before(
      7,
      node('Upsample', ['images'], 'up', { scales: Float32Array.of(1, 1, 2, 2) }),
      node('Pad', ['up'], 'padded', { pads: [0, 0, 1, 0, 0, 0, 0, 1], value: { float: 0.3 } }),
      node('Slice', ['padded'], 'cut', { starts: [0, 9], ends: [8, 2 ** 40], axes: [2, 3] }),
      node('Dropout', ['cut'], 'kept', { ratio: { float: 0.5 } }),
      node('Clip', ['kept'], 'clipped', { max: { float: 0.1 } }),
      node('Softmax', ['clipped'], 'x', { axis: 2 }),
    ),
  ],
  'opset 10': [
    toyEncoder(1, {
      opset: 10,
      before: [
        node('Resize', ['images', 'twice'], 'up', { mode: 'linear' }),
        node('MaxPool', ['up'], 'x', { kernel_shape: [2, 2], strides: [2, 2] }),
      ],
      initializers: [floats('twice', [1, 1, 2, 2])],
    }),
  ],
  'opset 11': [
    after(
      11,
      { op: 'Split', inputs: ['y'], outputs: ['left', 'right'], attributes: { axis: 1 } },
      node('Concat', ['right', 'left'], 'swapped', { axis: 1 }),
      node('Unsqueeze', ['swapped'], 'deep', { axes: [2, 3, 4] }),
      node('ReduceSum', ['deep'], 'summed', { axes: [4], keepdims: 0 }),
      node('ReduceMean', ['summed'], 'mean', { axes: [3], keepdims: 0 }),
      node('Squeeze', ['mean'], 'embedding', { axes: [2] }),
    ),
  ],
  'the mean of a map': [convolution(node('Identity', ['relu'], 'out'), [6, 4, 7]), { pool: 'mean' }],
  'the mean of a map with channels last': [
    convolution(node('Transpose', ['relu'], 'out', { perm: [0, 2, 3, 1] }), [4, 7, 6]),
    { pool: 'mean' },
  ],
  'the first token': [tokens, { pool: 'cls' }],
  'the mean token': [tokens, { pool: 'mean' }],
  'an inner tensor': [tokens, { output: 'relu' }],
};

it.each(Object.keys(ENCODERS))('an encoder with %s answers alike when it is exported', async (name) => {
  const [model, entry] = ENCODERS[name];
  const a = { ...TOY_CONFIG.encoders.a, path: write(toy.path(`${name}.onnx`), model), ...entry };
  const out = toy.path(`${name}.fewfold`);
  // One image to a class leaves the probabilities uncalibrated, and so unsaturated.
  const options = { ...toy.amended({ data: undefined, encoders: { a } }), support, maxPerClass: 1 };
  await bundle({ ...options, scorer: 'centroid:a', out });
  const { agreement } = await exportBundle({ bundle: out, out: `${out}.onnx`, images });
  expect(agreement.map(({ difference }) => difference < 1e-3)).toEqual([true, true, true]);
});

it("a forest is exported for old runtimes, whatever versions its encoder's exporter wrote", async () => {
  const model = decodeModel(toyEncoder(2, { opset: 18, irVersion: 10 }));
  model.opsetImport.push({ domain: 'ai.onnx.ml', version: 5 }, { domain: 'com.microsoft', version: 1 });
  const b = { ...TOY_CONFIG.encoders.b, path: write(toy.path('new.onnx'), encodeModel(model)) };
  const out = toy.path('forest.fewfold');
  await bundle({ ...toy.amended({ encoders: { b } }), support, scorer: 'simforest', out });
  expect(await exportBundle({ bundle: out, out: `${out}.onnx` })).toMatchObject({ passed: true });
  const { irVersion, opsetImport } = decodeModel(readFileSync(`${out}.onnx`));
  const opsets = opsetImport.map(({ domain, version }) => `${domain}@${version}`);
  expect([Number(irVersion), opsets]).toEqual([8, ['@18', 'ai.onnx.ml@3']]);
});
