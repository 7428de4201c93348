import { createRandom, stack } from '@fewfold/core';
import { describe, expect, it } from 'vitest';
import { TENSORFLOW } from '../../../test/support/tensorflow.js';
import { runtime } from '../../vision/dist/onnx/runtime.js';
import { loadTensorFlow } from './backend.js';
import { exportEncoder } from './export-encoder.js';
import { Learner } from './learner.js';
import { RECIPES } from './recipes.js';
import { largestDifference } from './testing.js';

const { InferenceSession, Tensor } = runtime();

process.env.ORT_DISABLE_TELEMETRY = '1';

describe.skipIf(!TENSORFLOW)('an exported encoder', () => {
  it.each([
    // The parameters of torchvision's resnet18, less its last layer: 11,689,512 − 513,000.
    { name: 'paper', size: 37, channels: 3, width: 512, parameters: 11_176_512 },
    { name: 'small', size: 32, channels: 3, width: 256, parameters: 388_896 },
    { name: 'small', size: 21, channels: 1, width: 256, parameters: 388_320 },
  ] as const)(
    'of the $name recipe at $size pixels embeds in ONNX Runtime as in TensorFlow.js',
    async (each) => {
      const { name, size, channels, width } = each;
      const random = createRandom(0, 'export');
      const noise = (images: number) =>
        new Float32Array(images * size * size * channels).map(() => random.normal());
      const learner = new Learner(loadTensorFlow(1), RECIPES[name], each, 2, random);
      // Training moves batch normalisation off its defaults, so that a fault in folding it shows.
      for (let step = 0; step < 3; step++) learner.step(noise(4), Int32Array.of(0, 1, 0, 1), 0.02);
      const weights = learner.convs;
      expect(weights.reduce((sum, { kernel, scale }) => sum + kernel.size + 2 * scale.size, 0)).toBe(
        each.parameters,
      );

      const session = await InferenceSession.create(exportEncoder(RECIPES[name].network, learner, each), {
        intraOpNumThreads: 1,
      });
      for (const images of [1, 5]) {
        const pixels = noise(images);
        const area = size * size;
        const planes = pixels.map((_, i) => {
          const plane = Math.floor(i / area);
          return pixels[(Math.floor(plane / channels) * area + (i % area)) * channels + (plane % channels)];
        });
        const { embeddings } = await session.run({
          images: new Tensor(planes, [images, channels, size, size]),
        });
        const expected = stack(learner.embed(pixels)).data;
        expect(embeddings.dims).toEqual([images, width]);
        expect(largestDifference(embeddings.data as Float32Array, expected)).toBeLessThan(
          1e-5 * Math.max(...expected),
        );
      }
      learner.dispose();
    },
  );
});
