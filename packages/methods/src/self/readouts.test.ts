import { expect, it } from 'vitest';
import { cautious } from './readouts.js';

it.each([
  [0.05, 4],
  [0.2, 8],
  [0.9, 12],
])('with no folds, outputs that lie %s apart get the weight %s', (distance, weight) => {
  const angle = Math.acos(1 - distance);
  const outputs = [Float32Array.of(2, 0), Float32Array.of(Math.cos(angle), Math.sin(angle))];
  expect(cautious([4, 1, 2], outputs)).toEqual([expect.closeTo(weight, 3), 1, 2]);
});
