import { expect, it } from 'vitest';
import { pool } from './pool.js';

/** One channel holds 10 × row + column on a grid of 4 by 8, and the other its negative. */
const cells = Array.from({ length: 32 }, (_, at) => 10 * Math.floor(at / 8) + (at % 8));
const interleaved = cells.flatMap((value) => [value, -value]);
const FORMS = {
  'channels first': [
    { shape: [2, 4, 8], data: [...cells, ...cells.map((value) => -value)] },
    'channels-first',
  ],
  'channels last': [{ shape: [4, 8, 2], data: interleaved }, 'channels-last'],
  'tokens after a class token': [{ shape: [33, 2], data: [99, 99, ...interleaved] }, undefined],
};

it.each(Object.keys(FORMS))('pools %s in the same five ways', (form) => {
  const [{ shape, data }, layout] = FORMS[form];
  const pooled = (how) => [
    ...pool({ shape, data: Float32Array.from(data) }, { pool: how, layout, grid: [4, 8] }),
  ];
  expect(pooled('mean')).toEqual([18.5, -18.5]);
  expect(pooled('middle')).toEqual([18.5, -18.5]);
  expect(pooled('layout')).toEqual([12.5, -12.5, 14.5, -14.5, 22.5, -22.5, 24.5, -24.5]);
  expect(pooled('spread')).toEqual(new Array(2).fill(expect.closeTo(Math.sqrt(125 + 5.25), 4)));
  if (!layout) expect(pooled('cls')).toEqual([99, 99]);
});
