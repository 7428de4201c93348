import fc from 'fast-check';
import { expect, it } from 'vitest';
import { minimise } from './lbfgs.js';
import { evaluate, expectClose, problems, setOf } from './testing.js';
import { frequencyObjective } from './weak-learners.js';

it('finds the bottom of a narrow bowl that is far away', () => {
  const bowl = ([x, y]: number[]) => ({
    value: (x - 30) ** 2 + 100 * (y + 2) ** 2,
    gradient: [2 * (x - 30), 200 * (y + 2)],
  });
  expectClose(minimise(bowl, [0, 0]), [30, -2], 1e-3);
});

it('always ends below its start on a wavy objective', () => {
  fc.assert(
    fc.property(problems, ({ rows, y, omegas, point }) => {
      const objective = frequencyObjective(setOf(rows, y, omegas, 1).set, 0.5, 1 / 16);
      const end = minimise(objective, [...point]);
      expect(evaluate(objective, end)[0]).toBeLessThan(evaluate(objective, point)[0]);
    }),
  );
});
