import { createRandom, matrix, softmaxRows } from '@fewfold/core';
import { expect, it } from 'vitest';
import { calibratedFusion } from './calibrated-fusion.js';
import { fitThreshold, keepThreshold } from './calibration.js';

const random = createRandom(0, '');
const row = (...values) => matrix(1, values.length, (_, col) => values[col]);

it('calibrated finds the weights that made the labels, and none below zero', () => {
  const random = createRandom(0, 'test');
  const episodes = Array.from({ length: 200 }, () => {
    const [a, b, noise, misleading] = [1, 100, 1, 1].map((scale) =>
      matrix(50, 4, () => scale * random.normal()),
    );
    const truth = softmaxRows(matrix(50, 4, (r, c) => 2 * a.data[4 * r + c] + 0.01 * b.data[4 * r + c]));
    const labels = Array.from({ length: 50 }, (_, r) => {
      let left = random.next();
      return [0, 1, 2].filter((c) => {
        left -= truth.data[4 * r + c];
        return left > 0;
      }).length;
    });
    for (const [r, label] of labels.entries()) misleading.data[4 * r + label] -= 1;
    return { members: [a, b, noise, misleading].map((scores) => ({ kind: 'logits', scores })), labels };
  });
  expect(calibratedFusion.fit(episodes)).toEqual([
    expect.closeTo(2, 0.7),
    expect.closeTo(0.01, 2.7),
    expect.closeTo(0, 1),
    0,
  ]);
});

it('calibrated keeps to the baseline where a better likelihood would cost accuracy', () => {
  // The plug-in softens one huge mistake, at the price of many narrow wins.
  const episode = (baseline, plugin) => ({
    members: [baseline, plugin].map((margin) => ({ kind: 'logits', scores: row(margin, 0) })),
    labels: [0],
  });
  const episodes = [
    ...new Array(20).fill(episode(0.1, -0.1)),
    ...new Array(20).fill(episode(5, 1)),
    episode(-50, 50),
  ];
  const [baseline, plugin] = calibratedFusion.fit(episodes);
  expect([baseline > 0, plugin]).toEqual([true, 0]);
});

it('a threshold takes the measure that tells strangers apart, and there is none where neither does', () => {
  const [known, unknown] = [
    [row(9, 8), row(7, 6)],
    [row(3, 2), row(1, 0)],
  ];
  expect(fitThreshold('logits', 1, known, unknown)).toEqual({ on: 'score', value: 5 });
  expect(fitThreshold('logits', 1, known, [row(9, 9), row(7, 7)]).on).toBe('probability');
  expect(fitThreshold('logits', 1, known, known)).toBeUndefined();
});

it.each([
  [0.95, 18, undefined],
  [0.95, 19, 1],
  [0.9, 9, 1],
  [0.9, 99, 10],
  [0.5, 4, 2],
])('to keep %f of new scores, %i known ones are cut at their rank %s', (keep, length, rank) => {
  expect(keepThreshold(random.shuffle(Array.from({ length }, (_, i) => i + 1)), keep)?.value).toBe(rank);
});
