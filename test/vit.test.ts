// The graphs that are built for DINOv2, on a small model with random weights.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createRandom, silentReporter, similarity } from '@fewfold/core';
import { hubModel, ModelResources, modelFromFile } from '@fewfold/vision';
import { init } from 'fewfold';
import { expect, it } from 'vitest';
import { scratch } from './support/scratch.js';
import { write, writeClasses } from './support/toy.js';

const [WIDTH, LAYERS, TOKENS] = [32, 4, 1 + 3 * 5];
const cacheDir = scratch();
const hub = join(cacheDir, 'hub');
const random = createRandom(0, 'vit');
const noise = (length, scale = 1) => Float32Array.from({ length }, () => scale * random.normal());

function safetensors() {
  const part = (name, ...shape) => [
    [`${name}.weight`, shape],
    [`${name}.bias`, [shape[0]]],
  ];
  const layer = (at) => [
    ...['norm1', 'norm2'].flatMap((name) => part(`${at}.${name}`, WIDTH)),
    ...['attention.query', 'attention.key', 'attention.value', 'output.dense'].flatMap((name) =>
      part(`${at}.attention.${name}`, WIDTH, WIDTH),
    ),
    ...part(`${at}.mlp.fc1`, 2 * WIDTH, WIDTH),
    ...part(`${at}.mlp.fc2`, WIDTH, 2 * WIDTH),
    ...[1, 2].map((which) => [`${at}.layer_scale${which}.lambda1`, [WIDTH]]),
  ];
  const shapes = [
    ['embeddings.cls_token', [1, 1, WIDTH]],
    ['embeddings.position_embeddings', [1, 1 + 4 * 4, WIDTH]],
    ...part('embeddings.patch_embeddings.projection', WIDTH, 3, 4, 4),
    ...Array.from({ length: LAYERS }, (_, i) => layer(`encoder.layer.${i}`)).flat(),
    ...part('layernorm', WIDTH),
  ];
  let end = 0;
  const entries = shapes.map(([name, shape]) => {
    const start = end;
    end += shape.reduce((size, axis) => size * axis, 4);
    return [name, { dtype: 'F32', shape, data_offsets: [start, end] }];
  });
  const header = Buffer.from(JSON.stringify(Object.fromEntries(entries)));
  const length = BigUint64Array.of(BigInt(header.length));
  return Buffer.concat([Buffer.from(length.buffer), header, Buffer.from(noise(end / 4, 0.4).buffer)]);
}

// Files that are in the hub's folder already are not fetched.
const sizes = {
  hidden_size: WIDTH,
  num_hidden_layers: LAYERS,
  num_attention_heads: 4,
  patch_size: 4,
  image_size: 16,
};
write(join(hub, 'a/b/main/config.json'), JSON.stringify({ model_type: 'dinov2', ...sizes }));
write(join(hub, 'a/b/main/model.safetensors'), safetensors());

const PATHS = ['hf:a/b', 'hf:a/b:int8'];
const fileOf = (path) => hubModel(path, 'main', hub, silentReporter);
const encoders = Object.fromEntries(
  PATHS.map((path) => [path, { path, preprocess: { resize: [12, 20] }, pool: 'cls' }]),
);
const locate = async (path) => modelFromFile(await fileOf(path));
const models = new ModelResources({ locate, encoders, device: 'cpu', threads: 1, reporter: silentReporter });

const image = noise(3 * 12 * 20);
const cosine = (a, b) => similarity([a], [b], { distance: 'cosine' }).data[0];

/** The tokens of the first image. */
async function tokensOf(path, ...images) {
  const input = {
    shape: [images.length, 3, 12, 20],
    data: Float32Array.from(images.flatMap((each) => [...each])),
  };
  const { last_hidden_state: output } = await (await models.graph(path)).run({ pixel_values: input });
  return output.data.slice(0, TOKENS * WIDTH);
}

it('int8 comes close to float32', async () => {
  const [exact, rounded] = await Promise.all(PATHS.map((path) => tokensOf(path, image)));
  expect(rounded).not.toEqual(exact);
  expect(cosine(exact, rounded)).toBeGreaterThan(0.9995);
});

it("with int8, an image's tokens are the same bits in any batch", async () => {
  const alone = await tokensOf(PATHS[1], image);
  expect(await tokensOf(PATHS[1], image, noise(image.length, 50), noise(image.length, 0))).toEqual(alone);
});

it.each(PATHS)('%s keeps the names of its layers', async (path) => {
  const layers = await (await models.encoder(path)).layers();
  expect(layers.map(({ name }) => name)).toEqual(['Add_4', 'Add_103', 'hidden_states.3', 'hidden_states.4']);
  expect(layers.map(({ depth }) => depth.join(' of '))).toEqual(['0 of 4', '3 of 4', '3 of 4', '4 of 4']);
});

it.each(PATHS)('%s runs in WebAssembly too', async (path) => {
  const ort = await import('onnxruntime-web');
  ort.env.wasm.numThreads = 1;
  const session = await ort.InferenceSession.create(readFileSync(await fileOf(path)));
  const { last_hidden_state: output } = await session.run({
    pixel_values: new ort.Tensor(image, [1, 3, 12, 20]),
  });
  expect(cosine(output.data, await tokensOf(path, image))).toBeGreaterThan(0.9999);
});

it.each(['hf:a/b:int4', 'hf:a/b/model.onnx:int8'])('%s is refused', async (path) => {
  await expect(fileOf(path)).rejects.toThrow('The only one is :int8');
});

it('init asks for the reduced decode where it can apply, and for int8 when told to', async () => {
  const support = await writeClasses(scratch(), { cat: 2, dog: 2 });
  const written = async (options) =>
    (await init({ support, cacheDir, config: join(scratch(), 'adapters.json'), ...options })).encoder;
  expect(await written({ int8: true })).toMatchObject({
    path: 'hf:facebook/dinov2-small:int8',
    preprocess: { preset: 'dinov2', decode: 'reduced' },
  });
  const own = (preprocess, int8) => written({ encoder: 'hf:a/b', preprocess, int8 });
  expect(await own({ resize: [12, 20] }, true)).toMatchObject({
    path: 'hf:a/b:int8',
    preprocess: { decode: 'reduced' },
    pool: 'cls',
  });
  for (const preprocess of [{ crop: 12 }, { preCrop: 24, resize: 12 }, { pad: 12, decode: 'full' }])
    expect((await own(preprocess)).preprocess).toEqual(preprocess);
  await expect(written({ encoder: 'own.onnx', preset: 'imagenet', int8: true })).rejects.toThrow(
    '--int8 is for',
  );
});
