import { createRandom } from '@fewfold/core';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { gradientAt, neighbourhood, tsne } from './tsne.js';

describe('t-SNE', () => {
  it('reaches the perplexity at any scale of distances', () => {
    for (const scale of [1e-9, 1, 1e9]) {
      const shares = neighbourhood(
        Array.from({ length: 40 }, (_, j) => -scale * (j - 3) ** 2),
        3,
        10,
      );
      expect(Math.exp(shares.reduce((sum, p) => (p > 0 ? sum - p * Math.log(p) : sum), 0))).toBeCloseTo(
        10,
        2,
      );
    }
  });

  it('follows the slope of the Kullback-Leibler divergence', () => {
    const points = [0, 1, 2, 3];
    const joint = points.map((i) => points.map((j) => (i === j ? 0 : (i + j) / 36)));
    const divergence = (y: readonly number[]): number => {
      const pairs = points.flatMap((i) => points.filter((j) => j !== i).map((j) => [i, j]));
      const kernels = pairs.map(
        ([i, j]) => 1 / (1 + (y[2 * i] - y[2 * j]) ** 2 + (y[2 * i + 1] - y[2 * j + 1]) ** 2),
      );
      const total = kernels.reduce((sum, kernel) => sum + kernel);
      return pairs.reduce(
        (sum, [i, j], k) => sum + joint[i][j] * Math.log((joint[i][j] * total) / kernels[k]),
        0,
      );
    };
    fc.assert(
      fc.property(fc.array(fc.integer({ min: -5, max: 5 }), { minLength: 8, maxLength: 8 }), (place) => {
        gradientAt(Float64Array.from(place), joint, 1).forEach((slope, k) => {
          const [above, below] = [1e-5, -1e-5].map((step) => divergence(place.with(k, place[k] + step)));
          expect(slope).toBeCloseTo((above - below) / 2e-5, 6);
        });
      }),
    );
  });

  it('puts each point nearest to one of its own cluster', () => {
    const random = createRandom(0, 'test');
    const vectors = Array.from({ length: 60 }, (_, i) =>
      Float32Array.from({ length: 20 }, (_, axis) => random.normal() + (axis === i % 3 ? 10 : 0)),
    );
    const places = tsne(vectors, 10, 0);
    places.forEach(([x, y], i) => {
      const distances = places.map(([u, v], j) =>
        j === i ? Number.POSITIVE_INFINITY : Math.hypot(u - x, v - y),
      );
      expect(distances.indexOf(Math.min(...distances)) % 3).toBe(i % 3);
    });
  });

  it('stays finite when all points are the same', () => {
    const places = tsne(new Array(5).fill(new Float32Array(3)), 1, 0);
    expect(places.flat().every(Number.isFinite)).toBe(true);
  });
});
