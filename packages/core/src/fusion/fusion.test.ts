import { expect, it } from 'vitest';
import { matrix, softmaxRows } from '../numeric/matrix.js';
import { createRandom } from '../numeric/random.js';
import { fitThreshold } from './calibration.js';
import { calibratedFusion, logitsOf, meanFusion } from './fusion.js';

const row = (...values) => matrix(1, values.length, (_, col) => values[col]);
const near = (...values) => values.map((value) => expect.closeTo(value, 5));

it('mean applies softmax to logits only, and scales each row to 1', () => {
  const members = [
    { kind: 'logits', scores: row(Math.log(3), 0) },
    { kind: 'similarities', scores: row(0.25, 0.25) },
  ];
  expect([...meanFusion.fuse(members, []).data]).toEqual(near(2 / 3, 1 / 3));
  expect([...meanFusion.fuse([{ kind: 'similarities', scores: row(0, 0) }], []).data]).toEqual([0.5, 0.5]);
});

it('keeps scores of 0 and 1 finite as logits', () => {
  expect([...logitsOf({ kind: 'probabilities', scores: row(0, 1) }).data]).toEqual(near(Math.log(1e-12), 0));
  expect([...logitsOf({ kind: 'similarities', scores: row(0, 1) }).data]).toEqual(
    near(-Math.log(201), Math.log(201)),
  );
});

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
