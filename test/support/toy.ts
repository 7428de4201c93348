// A tiny world for end-to-end tests: 8x8 images that are a class's pattern plus noise, and linear encoders.
import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createRandom } from '@fewfold/core';
import { buildModel } from '@fewfold/onnx';
import { encodePng } from '@fewfold/vision';
import { scratch } from './scratch.js';
import { ROOT } from './shared.js';

export const PIXELS = 8 * 8 * 3;
export const WIDTH = 16;
export const BIN = join(ROOT, 'api/bin.js');

export function write(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(
    path,
    typeof content === 'string' || content instanceof Uint8Array ? content : JSON.stringify(content),
  );
  return path;
}

const images = new Map();

export function toyImage(className, index, noise = 40) {
  const key = `${className}/${index}/${noise}`;
  const [pattern, random] = [createRandom(0, className), createRandom(index, `noise of ${className}`)];
  const pixel = () => Math.max(0, Math.min(255, 128 + 30 * pattern.normal() + noise * random.normal()));
  if (!images.has(key)) {
    images.set(
      key,
      encodePng({ width: 8, height: 8, channels: 3, data: Uint8Array.from({ length: PIXELS }, pixel) }),
    );
  }
  return images.get(key);
}

/** `sizes` gives each class's number of images. */
export async function writeClasses(folder, sizes, noise = 40, first = 100) {
  for (const [name, size] of Object.entries(sizes)) {
    for (let i = 0; i < size; i++)
      write(join(folder, name, `${first + i}.png`), await toyImage(name, i, noise));
  }
  return folder;
}

export function classes(prefix, count, size) {
  return Object.fromEntries(Array.from({ length: count }, (_, i) => [`${prefix}${10 + i}`, size]));
}

export function weights(seed, shape) {
  const random = createRandom(seed, 'weights');
  const data = Float32Array.from({ length: shape.reduce((a, b) => a * b) }, () => random.normal());
  return { name: 'weights', shape, data };
}

export const node = (op, inputs, output, attributes?) => ({ op, inputs, outputs: [output], attributes });
export const integers = (name, values) => ({
  name,
  shape: [values.length],
  data: BigInt64Array.from(values, BigInt),
});

/** A random projection. `before` leads from "images" to "x", and `after` from "y" to the outputs. */
export function toyEncoder(seed, changes = {}) {
  const {
    input = {},
    before = [node('Identity', ['images'], 'x')],
    after = [node('Identity', ['y'], 'embedding')],
    outputs = [{ name: 'embedding', shape: ['batch', WIDTH] }],
    initializers = [],
    ...rest
  } = changes;
  return buildModel({
    inputs: [{ name: 'images', shape: ['batch', 3, 8, 8], ...input }],
    outputs,
    nodes: [...before, node('Flatten', ['x'], 'flat'), node('MatMul', ['flat', 'weights'], 'y'), ...after],
    initializers: [weights(seed, [PIXELS, WIDTH]), ...initializers],
    ...rest,
  });
}

const preprocess = { mean: [0.5] };

export const TOY_CONFIG = {
  version: 1,
  data: 'data',
  encoders: { a: { path: 'a.onnx', preprocess }, b: { path: 'b.onnx', preprocess } },
  scorers: {
    protonet: { type: 'protonet', encoder: 'a', temperature: 50 },
    simforest: { type: 'simforest', encoder: 'b', trees: 20, pairs: 1000 },
  },
};

/** A folder with a dataset, two encoders and a configuration. */
export async function toyProject() {
  const folder = scratch();
  for (const [split, count] of Object.entries({ train: 12, val: 8, test: 10 })) {
    await writeClasses(join(folder, 'data', split), classes(split, count, 20));
  }
  write(join(folder, 'a.onnx'), toyEncoder(1));
  write(join(folder, 'b.onnx'), toyEncoder(2));
  let configs = 0;
  const cacheDir = join(folder, 'cache');
  return {
    folder,
    path: (...parts) => join(folder, ...parts),
    options: { config: write(join(folder, 'adapters.json'), TOY_CONFIG), cacheDir },
    /** Options that name a configuration with these additions. */
    amended({ encoders = {}, scorers = {}, ...rest }) {
      const content = {
        ...TOY_CONFIG,
        encoders: { ...TOY_CONFIG.encoders, ...encoders },
        scorers: { ...TOY_CONFIG.scorers, ...scorers },
        ...rest,
      };
      return { config: write(join(folder, `adapters-${configs++}.json`), content), cacheDir };
    },
    run: (...args) => fewfold(folder, ...args),
  };
}

export function fewfold(cwd, ...args) {
  const env = { ...process.env, FEWFOLD_CACHE_DIR: join(cwd, 'cache') };
  return spawnSync(process.execPath, [BIN, ...args], { cwd, env, encoding: 'utf8', maxBuffer: 2 ** 28 });
}

/** A plug-in whose scorer types are given as `create` functions. */
export function pluginOf(creators, role = 'plugin') {
  const scorers = Object.entries(creators).map(([type, create]) => [
    type,
    { role, options: {}, create: (_, context) => create(context) },
  ]);
  return { name: 'under-test', scorers: Object.fromEntries(scorers) };
}

export function scorersOf(plugin) {
  return Object.fromEntries(Object.keys(plugin.scorers).map((type) => [type, { type }]));
}

/** Remembers the label of each piece of slow work. */
export function recorder() {
  const work = [];
  const progress = (label, total) => {
    work.push({ label, total });
    return { advance() {}, finish() {} };
  };
  return { work, labels: () => work.map(({ label }) => label), progress, warn() {} };
}
