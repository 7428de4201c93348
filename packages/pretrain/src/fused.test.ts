import { createRandom } from '@fewfold/core';
import type { Tensor } from '@tensorflow/tfjs-core';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { TENSORFLOW } from '../../../test/support/tensorflow.js';
import { loadTensorFlow } from './backend.js';
import { trainingBatchNorm } from './fused.js';
import { largestDifference } from './testing.js';

describe.skipIf(!TENSORFLOW)('the fused kernels', () => {
  it('give the values, gradients and running statistics of the plain formulas', () => {
    const tf = loadTensorFlow(1);
    const side = fc.integer({ min: 2, max: 5 });
    const agree = (shape: number[], seed: number) => {
      const random = createRandom(seed, 'fused');
      const noise = (of: number[]) =>
        tf.variable(
          tf.tensor(
            new Float32Array(tf.util.sizeFromShape(of)).map(() => random.normal()),
            of,
          ),
        );
      const [x, dy] = [noise(shape), noise(shape)];
      const [kernel, scale, offset, mean, variance] = [0, 1, 2, 3, 4].map(() => noise([shape[3]]));
      const rows = x.size / shape[3];
      const batch = tf.moments(x, [0, 1, 2]);
      const moved = (from: Tensor, to: Tensor) => tf.add(tf.mul(from, 0.9), tf.mul(to, 0.1));
      const running = [moved(mean, batch.mean), moved(variance, tf.mul(batch.variance, rows / (rows - 1)))];
      const results = (forward: () => Tensor) => {
        const { value, grads } = tf.variableGrads(() => tf.sum(tf.mul(forward(), dy)), [x, scale, offset]);
        return [value, grads[x.name], grads[scale.name], grads[offset.name]];
      };
      const plain = results(() => {
        const own = tf.moments(x, [0, 1, 2]);
        const normal = tf.div(tf.sub(x, own.mean), tf.sqrt(tf.add(own.variance, 1e-5)));
        return tf.relu(tf.add(tf.mul(normal, scale), offset));
      });
      const fused = results(() =>
        tf.relu(trainingBatchNorm(tf, x, { kernel, scale, offset, mean, variance })),
      );
      const expected = [...plain, ...running];
      for (const [i, actual] of [...fused, mean, variance].entries()) {
        expect(largestDifference(actual.dataSync(), expected[i].dataSync())).toBeLessThan(1e-3);
      }
    };
    fc.assert(fc.property(fc.tuple(side, side, side, side), fc.nat(), agree), { numRuns: 15 });
  });
});
