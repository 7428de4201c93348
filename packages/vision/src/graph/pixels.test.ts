import { createRandom } from '@fewfold/core';
import { Composer } from '@fewfold/onnx';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { openSession } from '../onnx/session.js';
import { scaled, shaped } from '../preprocess/pixels.js';
import { planPreprocess } from '../preprocess/plan.js';
import { pixelsInGraph } from './pixels.js';

const side = fc.integer({ min: 1, max: 24 });
const pair = fc.tuple(side, side);
const geometry = fc.oneof(
  fc.record({ resize: pair }),
  fc.record({ resize: fc.oneof(side, pair), crop: pair, preCrop: pair }, { requiredKeys: ['crop'] }),
  fc.record({ pad: pair, preCrop: pair }, { requiredKeys: ['pad'] }),
);
const look = fc.record({
  color: fc.constantFrom('rgb', 'bgr', 'gray'),
  filter: fc.constantFrom('bilinear', 'bicubic', 'lanczos', 'nearest'),
  scale: fc.constantFrom('unit', 'min-max'),
  transpose: fc.boolean(),
  invert: fc.boolean(),
});

async function inGraph(plan, { height, width, data }) {
  const composer = new Composer();
  composer.define('pixels', pixelsInGraph(composer.node, 'images', plan));
  const graph = composer.finish(
    [{ name: 'images', type: 'uint8', shape: ['n', 'h', 'w', 3] }],
    [{ name: 'pixels', shape: [null, null, null, null] }],
    {},
  );
  const session = await openSession({ label: 'pixels', source: { graph, weights: [] } }, 'cpu');
  const images = { shape: [1, height, width, 3], data: Float32Array.from(data) };
  return session.run({ images }).finally(() => session.release());
}

function noise(height, width) {
  const random = createRandom(height * width, 'noise');
  const data = new Uint8Array(height * width * 3).map(() => random.int(256));
  return { height, width, channels: 3, data };
}

it('the graph gives the pixels of any preprocessing, but for a few that round the other way', async () => {
  let [all, unequal] = [0, 0];
  const size = fc.integer({ min: 1, max: 60 });
  const property = fc.asyncProperty(
    geometry,
    look,
    fc.boolean(),
    size,
    size,
    async (sizes, steps, raw, height, width) => {
      // Where the centre of a pixel falls exactly between two, Pillow's choice hangs on its rounding errors.
      const shaping = steps.filter === 'nearest' ? { resize: [16, 32] } : sizes;
      const plan = planPreprocess(
        { ...shaping, ...steps, ...(!raw && { mean: [0.4], std: [0.5] }) },
        { raw },
      );
      const raster = noise(height, width);
      const expected = scaled(shaped(raster, { name: 'noise' }, plan), plan);
      const { pixels } = await inGraph(plan, raster);
      expect(pixels.shape).toEqual([1, plan.channels, plan.height, plan.width]);
      const levels = expected.map((value, i) => Math.abs(value - pixels.data[i]) * (raw ? 1 : 255 * 0.5));
      expect(Math.max(...levels)).toBeLessThan(steps.scale === 'unit' ? 2.01 : 8);
      all += levels.length;
      unequal += levels.filter((level) => level > 0.01).length;
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 150 });
  expect(unequal / all).toBeLessThan(0.01);
});

it("fails on an image that a short side alone does not bring to the model's size", async () => {
  const plan = planPreprocess({ resize: 4 }, { height: 4, width: 8 });
  expect((await inGraph(plan, noise(8, 16))).pixels.shape).toEqual([1, 3, 4, 8]);
  await expect(inGraph(plan, noise(16, 8))).rejects.toThrow('failed');
});
