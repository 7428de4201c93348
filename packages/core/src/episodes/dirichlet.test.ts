import fc from 'fast-check';
import { expect, it } from 'vitest';
import { createRandom } from '../numeric/random.js';
import { Moments } from '../numeric/statistics.js';
import { dirichletCounts } from './dirichlet.js';

it.each([0.3, 2])('has the variance of Dirichlet(%d)', (concentration) => {
  const [random, shares] = [createRandom(0, 'shares'), new Moments()];
  for (let i = 0; i < 5000; i++)
    shares.add(dirichletCounts(concentration, 1000, new Array(5).fill(1000), random)[0] / 1000);
  expect(shares.variance / ((0.2 * 0.8) / (5 * concentration + 1))).toBeCloseTo(1, 1);
});

it('shares out every query, and no more than a class has room for', () => {
  const rooms = fc.array(fc.integer({ min: 4, max: 30 }), { minLength: 2, maxLength: 8 });
  fc.assert(
    fc.property(rooms, fc.constantFrom(0.01, 1, 1e6), (room, concentration) => {
      const counts = dirichletCounts(concentration, 4 * room.length, room, createRandom(room[0], 'counts'));
      expect(counts.reduce((a, b) => a + b)).toBe(4 * room.length);
      expect(counts.every((count, label) => count >= 0 && count <= room[label])).toBe(true);
    }),
  );
});
