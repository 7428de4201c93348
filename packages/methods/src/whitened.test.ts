import { createRandom } from '@fewfold/core';
import { Matrix, SingularValueDecomposition } from 'ml-matrix';
import { expect, it } from 'vitest';
import { scoresOf } from '../../../test/support/scores-of.js';
import { whitened } from './whitened.js';

const mean = (rows) => new Matrix(rows).mean('column');
const unit = (row) => row.map((value) => value / Math.hypot(...row));
const minus = (row, other) => row.map((value, i) => value - other[i]);

/** The formula of docs/classify.md, by singular values. */
function slowly(classes, queries) {
  const shots = classes.map((rows) => rows.map(unit));
  const means = shots.map(mean);
  const centre = mean(means);
  const weight = Math.sqrt((0.05 * shots.flat().length) / shots.length);
  const rows = new Matrix([
    ...shots.flatMap((own, c) => own.map((row) => minus(row, means[c]))),
    ...means.map((row) => minus(row, centre).map((value) => weight * value)),
  ]);
  const { diagonal: squares, rightSingularVectors: axes } = new SingularValueDecomposition(
    rows.transpose().mmul(rows),
  );
  const floor = squares.reduce((a, b) => a + b) / squares.length;
  const place = (row) => {
    const along = Matrix.rowVector(minus(row, centre)).mmul(axes).getRow(0);
    return unit(along.map((value, i) => value * Math.sqrt(floor / (squares[i] + floor))));
  };
  const keys = new Matrix(shots.map((own) => unit(mean(own.map(place)))));
  return new Matrix(queries.map(unit).map(place)).mmul(keys.transpose()).to2DArray();
}

it.each([
  [5, [9, 4, 1]],
  [40, [9, 4, 1]],
  [40, [1, 1]],
])('whitened follows its formula with %i features and the shots %j', async (width, shots) => {
  const random = createRandom(0, '');
  const draw = (length) =>
    Array.from({ length }, () => Array.from({ length: width }, () => 1 + random.normal()));
  const [support, queries] = [shots.map(draw), draw(6)];
  expect(await scoresOf(whitened, { encoder: 'e' }, { support, queries })).toEqual(
    slowly(support, queries).map((row) => row.map((score) => expect.closeTo(score, 4))),
  );
});

it('whitened stays finite where nothing varies', async () => {
  const task = { support: [[[1, 0]], [[1, 0]]], queries: [[0, 1]] };
  expect(await scoresOf(whitened, { encoder: 'e' }, task)).toEqual([[0, 0]]);
});
