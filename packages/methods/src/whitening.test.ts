import { createRandom, matrix, rowsOf, similarity } from '@fewfold/core';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { whitenerOf } from './whitening.js';

it('turns the floored scatter into the identity, also with fewer rows than features', () => {
  const sizes = fc.integer({ min: 1, max: 12 });
  fc.assert(
    fc.property(sizes, sizes, fc.constantFrom(0.3, 3), (count, size, floor) => {
      const random = createRandom(count, 'residuals');
      const residuals = matrix(count, size, (_, feature) => (1 + feature) * random.normal());
      const ridge = Math.sqrt((floor * residuals.data.reduce((sum, x) => sum + x * x, 0)) / size);
      const rows = [...rowsOf(residuals), ...rowsOf(matrix(size, size, (i, j) => (i === j ? ridge : 0)))];
      const columns = rowsOf(
        similarity(rowsOf(whitenerOf(rowsOf(residuals), floor)), rows, { distance: 'dot' }),
      );
      const identity = matrix(size, size, (i, j) => Number(i === j));
      expect([...similarity(columns, columns, { distance: 'dot' }).data]).toEqual(
        [...identity.data].map((x) => expect.closeTo(x, 3)),
      );
    }),
  );
});
