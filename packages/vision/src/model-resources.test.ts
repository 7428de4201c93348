import { silentReporter, Thread } from '@fewfold/core';
import { imageFromBytes } from '@fewfold/datasets';
import { afterEach, expect, it, vi } from 'vitest';
import { node, toyEncoder, toyImage, WIDTH } from '../../../test/support/toy.js';
import { embedAll, loadImages } from './encoder/embed-batch.js';
import { ModelResources } from './model-resources.js';
import { imageFeed } from './onnx/image-input.js';
import { modelFromBytes } from './onnx/model-file.js';
import { PixelLoader } from './pixel-loader.js';

const call = vi.spyOn(Thread.prototype, 'call');
const jobs = (method) => call.mock.calls.filter(([name]) => name === method).map(([, job]) => job);
afterEach(() => call.mockClear());

const imagesOf = (count) =>
  Promise.all(Array.from({ length: count }, async (_, i) => imageFromBytes(await toyImage('a', i))));

const graphs = {
  one: toyEncoder(1),
  two: toyEncoder(2, {
    after: [node('Relu', ['y'], 'positive'), node('Neg', ['y'], 'negated')],
    outputs: ['positive', 'negated'].map((name) => ({ name, shape: ['batch', WIDTH] })),
  }),
};
const encoders = {
  one: { path: 'one', preprocess: {}, flip: true },
  positive: { path: 'two', preprocess: { mean: [0.5] }, output: 'positive' },
  negated: { path: 'two', preprocess: { mean: [0.5] }, output: 'negated' },
};
const open = () => {
  const locate = async (path) => modelFromBytes(path, { graph: graphs[path], weights: [] });
  const models = new ModelResources({
    encoders,
    threads: 1,
    device: 'cpu',
    reporter: silentReporter,
    locate,
  });
  return Promise.all(Object.keys(encoders).map((name) => models.encoder(name)));
};

it('sends an image to a worker once for all encoders and views, and runs a graph once for all its outputs', async () => {
  const images = await imagesOf(5);
  const together = await Promise.all((await open()).map((encoder) => encoder.embed(images)));
  expect(jobs('embed').map(({ sources, recipes }) => [sources.length, recipes.length])).toEqual([[5, 4]]);
  const [{ sources, recipes }] = jobs('embed');
  const runs = [];
  const run = async (_, wanted) => {
    runs.push(wanted.length);
    return Object.fromEntries(wanted.map((name) => [name, { shape: [16, 1], data: new Float32Array(16) }]));
  };
  await embedAll(
    recipes.map((recipe) => ({ ...recipe, pad: true })),
    (targets) => loadImages(sources, targets),
    () => ({ run }),
  );
  expect(runs).toEqual([1, 1, 2]);
  for (const [i, encoder] of (await open()).entries())
    expect(await encoder.embed(images)).toEqual(together[i]);
});

it('keeps the latest pixels, however many have passed through', async () => {
  const [images, feed] = [await imagesOf(9), imageFeed({ resize: [8, 8] })];
  const loader = new PixelLoader(1, expect.unreachable, undefined, 3 * 8 * 8 * 3 * 4);
  expect(await loader.images(images.slice(0, 6), feed)).not.toContain(undefined);
  await loader.images(images.slice(6), feed);
  call.mockClear();
  await loader.images(images.slice(5), feed);
  expect(jobs('pixels').map(({ sources }) => sources.length)).toEqual([1]);
});
