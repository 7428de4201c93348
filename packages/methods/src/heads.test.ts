import { createRandom, matrix, rowsOf, similarity, softmaxRows } from '@fewfold/core';
import { expect, it } from 'vitest';
import { scoresOf } from '../../../test/support/scores-of.js';
import { centroid } from './centroid.js';
import { fitLogistic } from './logistic.js';

it('centroid normalises before it averages', async () => {
  const task = {
    support: [
      [
        [6, 0],
        [0, 8],
      ],
      [[0, 2]],
    ],
    queries: [[3, 0]],
  };
  expect(await scoresOf(centroid, { encoder: 'e' }, task)).toEqual([[expect.closeTo(Math.SQRT1_2, 4), 0]]);
});

it.each([4, 40])('logistic regression on %i features reaches a zero gradient', (width) => {
  const random = createRandom(0, '');
  const labels = [0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2];
  const rows = rowsOf(matrix(labels.length, width, () => random.normal() / Math.sqrt(width)));
  const weights = fitLogistic(rows, { labels, way: 3 }, 0.1);
  const { data } = softmaxRows(similarity(rows, weights, { distance: 'dot' }));
  const share = (i) => 4 / labels.filter((label) => label === labels[i]).length;
  const gradient = matrix(3, width, (c, j) =>
    rows.reduce(
      (sum, row, i) => sum + share(i) * (data[3 * i + c] - Number(labels[i] === c)) * row[j],
      0.1 * weights[c][j],
    ),
  );
  expect(Math.max(...gradient.data.map(Math.abs))).toBeLessThan(1e-3);
});
