import fc from 'fast-check';
import { expect, it } from 'vitest';
import { frequencyObjective } from './cosine-learners.js';
import { Lbfgs } from './lbfgs.js';
import { evaluate, expectClose, problems, setOf } from './testing.js';

it('finds the bottom of a narrow bowl that is far away', () => {
  const point = Float64Array.of(0, 0);
  new Lbfgs(2).minimise(([x, y], gradient) => {
    gradient.set([2 * (x - 30), 200 * (y + 2)]);
    return (x - 30) ** 2 + 100 * (y + 2) ** 2;
  }, point);
  expectClose(point, [30, -2], 1e-3);
});

it('always ends below its start on a wavy objective', () => {
  fc.assert(
    fc.property(problems, ({ rows, y, omegas, point }) => {
      const objective = frequencyObjective(setOf(rows, y, omegas, 1).set, 0.5, 1 / 16);
      const end = Float64Array.from(point);
      new Lbfgs(end.length).minimise(objective, end);
      expect(evaluate(objective, end)[0]).toBeLessThan(evaluate(objective, point)[0]);
    }),
  );
});
