import { expect, it } from 'vitest';
import { matrix } from '../numeric/matrix.js';
import { logitsOf, meanFusion } from './fusion.js';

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
