// Exports as people make them. Each is the same projection, so each must give the same scores.
import { readFileSync, rmSync } from 'node:fs';
import { buildModel } from '@fewfold/onnx';
import { add, compare, score } from 'fewfold';
import protobuf from 'protobufjs';
import { describe, expect, it } from 'vitest';
import { integers, node, PIXELS, toyEncoder, toyProject, WIDTH, weights, write } from './support/toy.js';

const toy = await toyProject();
const episodesFile = toy.path('episodes.json');
await compare({
  ...toy.options,
  with: [],
  way: 3,
  shot: 2,
  query: 3,
  episodes: 2,
  saveEpisodes: episodesFile,
});

let files = 0;
const saved = (bytes) => write(toy.path(`model-${files++}.onnx`), bytes);
const scoresOf = async (scorer, encoder = {}, more = {}) => {
  const options = toy.amended({
    encoders: { e: { path: 'a.onnx', preprocess: {}, ...encoder } },
    scorers: { s: scorer },
  });
  return (await score({ ...options, scorer: 's', episodesFile, ...more })).scores.flat(2);
};
const protonet = { type: 'protonet', encoder: 'e' };
const expected = await scoresOf(protonet);
const expectSame = (found, tolerance = 1e-4) => {
  expect(found).toHaveLength(expected.length);
  expect(Math.max(...found.map((value, i) => Math.abs(value / expected[i] - 1)))).toBeLessThan(tolerance);
};

const cast = (from, to, type) => node('Cast', [from], to, { to: type });
const reshaped = (...shape) => ({
  after: [node('Reshape', ['y', 'shape'], 'embedding')],
  initializers: [integers('shape', [-1, ...shape])],
  outputs: [{ name: 'embedding', shape: ['batch', ...shape] }],
});
/** Tokens or positions whose mean is the embedding, and whose first is `first` times it. */
const spread = (shape, factors) => ({
  after: [node('Reshape', ['y', 'shape'], 'z'), node('Mul', ['z', 'factors'], 'embedding')],
  initializers: [integers('shape', [-1, ...shape]), { name: 'factors', ...factors }],
  outputs: [{ name: 'embedding', shape: ['batch', ...shape.map(() => null)] }],
});
const ones = (...shape) => ({ shape, data: new Float32Array(shape.reduce((a, b) => a * b)).fill(1) });
const cube = spread([WIDTH, 1, 1], ones(WIDTH, WIDTH));
const transposedCube = {
  ...cube,
  after: [
    cube.after[0],
    node('Mul', ['z', 'factors'], 'map'),
    node('Transpose', ['map'], 'embedding', { perm: [0, 2, 3, 1] }),
  ],
};
const tokens = (...factors) =>
  spread([1, WIDTH], { shape: [factors.length, 1], data: Float32Array.from(factors) });
const twoOutputs = {
  after: [node('Relu', ['y'], 'logits'), node('Identity', ['y'], 'features')],
  outputs: ['logits', 'features'].map((name) => ({ name, shape: ['batch', WIDTH] })),
};
const batchNorm = {
  after: [node('ReduceMean', ['y'], 'mean', { axes: [0] }), node('Sub', ['y', 'mean'], 'embedding')],
};

describe('an encoder', () => {
  it.each([
    ['a fixed batch of 1', { input: { shape: [1, 3, 8, 8] } }],
    ['a fixed batch of 7', { input: { shape: [7, 3, 8, 8] } }],
    ['a dynamic size', { input: { shape: ['batch', 3, 'h', 'w'] } }, { preprocess: { resize: [8, 8] } }],
    ['float64', { input: { type: 'float64' }, before: [cast('images', 'x', 1)] }],
    [
      'uint8',
      {
        input: { type: 'uint8' },
        before: [cast('images', 'raw', 1), node('Div', ['raw', 'top'], 'x')],
        initializers: [{ name: 'top', shape: [], data: Float32Array.of(255) }],
      },
    ],
    [
      'NHWC',
      {
        input: { shape: ['batch', 8, 8, 3] },
        before: [node('Transpose', ['images'], 'x', { perm: [0, 3, 1, 2] })],
      },
    ],
    ['a [B, D, 1, 1] output', reshaped(WIDTH, 1, 1)],
    ['a map, flattened', reshaped(4, 2, 2)],
    [
      'a map, averaged',
      spread([WIDTH, 1, 1], { shape: [2, 2], data: Float32Array.of(0, 2, 3, -1) }),
      { pool: 'mean' },
    ],
    [
      'a channels-last map that is not square, averaged',
      spread([1, 1, WIDTH], ones(7, 5, 1)),
      { pool: 'mean' },
    ],
    [
      'a channels-first map that is not square, averaged',
      spread([WIDTH, 1, 1], ones(7, 5)),
      { pool: 'mean' },
    ],
    ['a cube whose graph puts its channels last, averaged', transposedCube, { pool: 'mean' }],
    ['several outputs', twoOutputs, { output: 'features' }],
    ['tokens, of which the first is kept', tokens(1, 5, 9), { pool: 'cls' }],
    ['tokens, averaged', tokens(3, 0, 0), { pool: 'mean' }],
  ])('may have %s', async (_, changes, entry = {}) => {
    expectSame(await scoresOf(protonet, { path: saved(toyEncoder(1, changes)), ...entry }));
  });

  it('may have float16 in and out', async () => {
    const outputs = [{ name: 'embedding', type: 'float16', shape: ['batch', WIDTH] }];
    const half = {
      input: { type: 'float16' },
      before: [cast('images', 'x', 1)],
      after: [cast('y', 'embedding', 10)],
      outputs,
    };
    expectSame(await scoresOf(protonet, { path: saved(toyEncoder(1, half)) }), 5e-3);
  });

  it.each([
    ['several outputs', twoOutputs, /several outputs: "logits" \[any, 16\], "features"/],
    ['tokens', tokens(1, 1), /2 tokens of width 16.*"pool"/],
    ['batch statistics', batchNorm, /Set "batchStatistics": true/],
    ['too new an IR version', { irVersion: 99 }, /too new for this ONNX Runtime/],
    [
      'NaN in its output',
      { after: [node('Log', ['y'], 'embedding')] },
      /^scorer "s": encoder "e" returned NaN for image test\/test\d+\/\d+\.png/,
    ],
  ])('with %s is refused, and not guessed at', async (_, changes, message) => {
    await expect(scoresOf(protonet, { path: saved(toyEncoder(1, changes)) })).rejects.toThrow(message);
  });
});

describe('external weights', () => {
  // Appending to a protobuf message merges into it: here, one more initializer for the graph.
  const bytes = (field, content) =>
    protobuf.Writer.create()
      .uint32((field << 3) | 2)
      .bytes(Buffer.from(content))
      .finish();
  const number = (field, value) =>
    protobuf.Writer.create()
      .uint32(field << 3)
      .uint32(value)
      .finish();
  const entry = (key, value) => bytes(13, Buffer.concat([bytes(1, key), bytes(2, value)]));
  const data = new Uint8Array(weights(1, [PIXELS, WIDTH]).data.buffer);
  const modelAt = (location) => {
    const tensor = [number(1, PIXELS), number(1, WIDTH), number(2, 1), bytes(8, 'outside'), number(14, 1)];
    const graph = buildModel({
      inputs: [{ name: 'images', shape: ['batch', 3, 8, 8] }],
      outputs: [{ name: 'y', shape: ['batch', WIDTH] }],
      nodes: [node('Flatten', ['images'], 'flat'), node('MatMul', ['flat', 'outside'], 'y')],
    });
    const external = [entry('location', location), entry('length', `${data.length}`)];
    return saved(Buffer.concat([graph, bytes(7, bytes(5, Buffer.concat([...tensor, ...external])))]));
  };
  const path = modelAt('weights.data');

  it('are read, are part of the cache key, and travel in a bundle', async () => {
    write(toy.path('weights.data'), data);
    expectSame(await scoresOf(protonet, { path }));
    const { config } = toy.amended({ encoders: { e: { path, preprocess: {} } } });
    toy.run(
      'bundle',
      '--config',
      config,
      '--scorer',
      'protonet:e',
      '--support',
      'data/val',
      '--out',
      'e.fewfold',
    );
    write(toy.path('weights.data'), new Uint8Array(weights(2, [PIXELS, WIDTH]).data.buffer));
    expect(await scoresOf(protonet, { path })).toEqual(await scoresOf(protonet, { path: 'b.onnx' }));
    rmSync(toy.path('weights.data'));
    expect(toy.run('predict', '--bundle', 'e.fewfold', 'data/test/test10/100.png').status).toBe(0);
  });

  it('are named when missing, truncated or outside the folder', async () => {
    await expect(scoresOf(protonet, { path: modelAt('gone.data') })).rejects.toThrow(
      /^scorer "s".*"gone.data".*no such file/,
    );
    write(toy.path('weights.data'), data.subarray(0, 100));
    await expect(scoresOf(protonet, { path })).rejects.toThrow(/^scorer "s".*"weights.data".*truncated/);
    await expect(scoresOf(protonet, { path: modelAt('../x') })).rejects.toThrow('outside its folder');
  });
});

const identityHead = (width) =>
  saved(
    buildModel({
      inputs: [{ name: 'in', shape: ['episodes', 'way', width] }],
      outputs: [{ name: 'out', shape: ['episodes', 'way', width] }],
      nodes: [node('Identity', ['in'], 'out')],
    }),
  );

it('a head of the wrong width is named with both widths', async () => {
  expectSame(await scoresOf({ ...protonet, type: 'feat', head: identityHead(WIDTH) }));
  await expect(scoresOf({ ...protonet, type: 'feat', head: identityHead(640) })).rejects.toThrow(
    'scorer "s": head expects 640 features but encoder "e" gives 16.',
  );
});

describe('add', () => {
  const preprocess = {};

  it("with force replaces its own encoder, but never another scorer's", async () => {
    const config = toy.path('forced/adapters.json');
    const addModel = (seed, type, more) => {
      const model = write(toy.path(`forced/${seed}/model.onnx`), toyEncoder(seed));
      return add({ ...toy.options, config, model, type, preprocess, ...more });
    };
    await addModel(1, 'protonet', { temperature: 64 });
    await addModel(2, 'simforest');
    await addModel(3, 'simforest', { force: true });
    expect(JSON.parse(readFileSync(config, 'utf8'))).toEqual({
      version: 1,
      encoders: {
        model: { path: '1/model.onnx', preprocess },
        'model-2': { path: '3/model.onnx', preprocess },
      },
      scorers: {
        protonet: { type: 'protonet', encoder: 'model', temperature: 64 },
        simforest: { type: 'simforest', encoder: 'model-2' },
      },
    });
  });

  it('extends a configuration without disturbing a byte of it, and shares an equal encoder', async () => {
    const original = '{\r\n\t"scorers": {"old":   {"type": "later", "x": 1.50}},\r\n\t"version": 1\r\n}\r\n';
    const config = write(toy.path('own/adapters.json'), original);
    const options = { ...toy.options, config, model: toy.path('a.onnx'), preprocess };
    const { inferred } = await add({ ...options, type: 'protonet' });
    expect(inferred[0]).toBe('input "images": 8x8 colour images, float32, NCHW, any batch size');
    await add({ ...options, type: 'simforest' });
    expect(readFileSync(config, 'utf8')).toBe(
      '{\r\n\t"scorers": {"old":   {"type": "later", "x": 1.50},' +
        '\r\n\t\t"protonet": { "type": "protonet", "encoder": "a" },' +
        '\r\n\t\t"simforest": { "type": "simforest", "encoder": "a" }},' +
        '\r\n\t"version": 1,\r\n\t"encoders": {\r\n\t\t"a": { "path": "../a.onnx", "preprocess": {} }\r\n\t}\r\n}\r\n',
    );
  });

  it('infers the output and batch statistics', async () => {
    const added = async (changes) => {
      const { encoders } = await add({
        ...toy.amended({}),
        model: saved(toyEncoder(1, changes)),
        type: 'protonet',
        preprocess,
      });
      return Object.values(encoders)[0];
    };
    expect(await added(twoOutputs)).toMatchObject({ output: 'features' });
    expect(await added(batchNorm)).toMatchObject({ batchStatistics: true });
  });

  it.each([
    ['the preprocessing', { type: 'protonet' }, /--preprocess.*--preset/],
    ["FEAT's metric", { type: 'feat', preprocess }, /--distance and --temperature/],
    [
      'a head that fits',
      { type: 'deepset', preprocess, head: identityHead(9), options: { distance: 'dot', temperature: 1 } },
      /expects 9/,
    ],
    [
      'a name that is free',
      { type: 'infopatch', name: 'protonet', preprocess },
      /already has another "protonet"/,
    ],
  ])('insists on %s, and writes nothing without', async (_, options, message) => {
    const before = readFileSync(toy.options.config, 'utf8');
    await expect(add({ ...toy.options, model: toy.path('a.onnx'), ...options })).rejects.toThrow(message);
    expect(readFileSync(toy.options.config, 'utf8')).toBe(before);
  });
});
