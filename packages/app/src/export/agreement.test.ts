import { expect, it } from 'vitest';
import { tally } from './agreement.js';

it.each([
  [1, 1, false],
  [1, 2, false],
  [1, 9, false],
  [1, 10, true],
  [2, 100, false],
  [2, 200, true],
])('with %i misses among %i images, passing is %s', (misses, length, passed) => {
  const outcomes = Array.from({ length }, (_, i) => ({
    isSame: i >= misses,
    difference: i < misses ? 0.9 : 0,
  }));
  expect(tally('given', outcomes)).toMatchObject({ sameLabel: length - misses, passed });
});
