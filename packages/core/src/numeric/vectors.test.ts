import fc from 'fast-check';
import { expect, it } from 'vitest';
import { matrix, rowsOf } from './matrix.js';
import { createRandom } from './random.js';
import { meanOf, sumOf, unit } from './vectors.js';

it('rounds sums, means and unit vectors exactly as the plain loops do', () => {
  fc.assert(
    fc.property(fc.nat(), fc.integer({ min: 2, max: 7 }), fc.nat(40), (seed, count, width) => {
      const random = createRandom(seed, '');
      const vectors = rowsOf(matrix(count, width, () => random.normal()));
      const sum = vectors.reduce((total, vector) => total.map((value, i) => value + vector[i]));
      expect(sumOf(vectors)).toEqual(sum);
      expect(meanOf(vectors)).toEqual(sum.map((value) => value / count));
      const [vector, centre] = vectors;
      const moved = vector.map((value, i) => value - centre[i]);
      const scale = 1 / Math.sqrt(moved.reduce((squares, value) => squares + value * value, 0));
      expect(unit(vector, centre)).toEqual(moved.map((value) => value * scale));
    }),
  );
});

it('leaves a zero vector as it is, and refuses one that is too short', () => {
  expect(unit(new Float32Array(3))).toEqual(new Float32Array(3));
  expect(() => sumOf([new Float32Array(3), new Float32Array(2)])).toThrow('has 2 values, and 3 are needed');
});
