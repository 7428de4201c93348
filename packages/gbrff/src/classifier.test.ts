import { readFileSync } from 'node:fs';
import { InputError, pack, toArrays, unpack } from '@fewfold/core';
import { describe, expect, it } from 'vitest';
import { fitGbrff, loadGbrff } from './classifier.js';
import type { Model } from './model.js';
import { GBRFF_VARIANTS, type GbrffOptions } from './options.js';
import { expectClose, mean, rings, sum } from './testing.js';

const { rows, labels } = rings(240, 2, 1);

describe.each(GBRFF_VARIANTS)('%s', (variant) => {
  it.each([2, 3])('tells %i rings apart on new rows', (classes) => {
    const [train, test] = [rings(300, classes, 1), rings(300, classes, 2)];
    const guesses = fitGbrff(train.rows, train.labels, { variant, gamma: 2 }).predict(test.rows);
    expect(mean(guesses.map((guess, i) => Number(guess === test.labels[i])))).toBeGreaterThan(0.95);
  });

  it('follows from its seed, and survives saving', () => {
    const fit = (seed: number) => fitGbrff(rows, labels, { variant, rounds: 10, seed });
    expect(loadGbrff(fit(1).save()).probabilities(rows)).toEqual(fit(1).probabilities(rows));
    expect(fit(2).probabilities(rows)).not.toEqual(fit(1).probabilities(rows));
  });

  it('does not depend on the units of a feature', () => {
    const probabilities = (x: number[][]) => fitGbrff(x, labels, { variant, rounds: 10 }).probabilities(x);
    expect(probabilities(rows.map(([a, b]) => [a * 1024, b / 64]))).toEqual(probabilities(rows));
  });

  it.each<[string, number[][], GbrffOptions]>([
    ['two rows that separate at once', [[0], [1]], { rounds: 1000, lambda: 0 }],
    ['equal rows', [[7], [7]], {}],
    ['the ends of float32', [[3e38], [-3e38]], {}],
    ['the ends of the options', [[0], [1]], { gamma: 1e6, beta: 1e6, lambda: 1e6, cost: 1e6 }],
  ])('stays finite on %s', (_, x, options) => {
    const model = loadGbrff(fitGbrff(x, [0, 1], { variant, ...options }).save());
    expectClose(toArrays(model.probabilities([...x, [-3e38], [1e30]])).map(sum), [1, 1, 1, 1], 1e-6);
  });
});

it('answers in the labels that it was given, sorted', () => {
  const model = fitGbrff(
    rows,
    labels.map((label) => ['inner', 'edge'][label]),
  );
  expect(model.classes).toEqual(['edge', 'inner']);
  expect(
    model.predict([
      [1, 0],
      [0, 2],
    ]),
  ).toEqual(['inner', 'edge']);
  expect(model.predict([])).toEqual([]);
  expect(fitGbrff([[0], [1], [2]], [10, 9, -1]).classes).toEqual([-1, 9, 10]);
});

describe('a saved model', () => {
  const format = { name: 'GBRFF model', version: 1 };
  const saved = readFileSync(new URL('../fixtures/format-1.gbrff', import.meta.url));

  it('of format 1 gives the answers that it gave when it was written', () => {
    const model = loadGbrff(saved);
    expect(
      model.predict([
        [1, 0],
        [0, 2],
        [-3, 0],
      ]),
    ).toEqual(['inner', 'middle', 'outer']);
    expectClose(model.probabilities([[1, 1]]).data, [0.6279181, 0.334379, 0.0377029], 1e-6);
  });

  it('is refused when it is cut short, inconsistent or from a later release', () => {
    const model = unpack<Model>(format, saved);
    expect(() => loadGbrff(saved.subarray(0, -4))).toThrow(/damaged/);
    expect(() => loadGbrff(pack(format, { ...model, settings: { ...model.settings, rounds: 99 } }))).toThrow(
      /damaged/,
    );
    expect(() => loadGbrff(pack(format, { ...model, classes: ['a', 'b'], classifiers: [] }))).toThrow(
      /damaged/,
    );
    expect(() => loadGbrff(pack({ ...format, version: 2 }, model))).toThrow(/Upgrade/);
  });
});

it.each<[() => unknown, string]>([
  [() => fitGbrff([[1], [2]], [1, 1]), 'two classes or more, and the labels hold 1'],
  [() => fitGbrff([[1], [2]], [1]), '2 rows and 1 labels'],
  [() => fitGbrff([[1], [2]], [1, Number.NaN]), 'labels[1] is NaN'],
  [() => fitGbrff([[1], [2, 3]], [0, 1]), 'rows[1] must be an array of 1 numbers'],
  [() => fitGbrff([[1], [Number.NaN]], [0, 1]), 'rows[1][0] is not a finite number'],
  [() => fitGbrff([[1], [null as never]], [0, 1]), 'rows[1][0] is not a finite number'],
  [() => fitGbrff([[], []], [0, 1]), 'one feature or more'],
  [() => fitGbrff(rows, labels, { rounds: 2.5 }), 'rounds must be a whole number'],
  [() => fitGbrff(rows, labels, { gamma: 0 }), 'gamma must be a number from'],
  [() => fitGbrff(rows, labels, { lamda: 0 } as never), 'Did you mean "lambda"?'],
  [() => fitGbrff(rows, labels, { variant: 'gbrff3' as never }), 'unknown variant "gbrff3"'],
  [
    () => fitGbrff(rows, labels).predict({ rows: 1, cols: 3, data: new Float32Array(3) }),
    'fitted on 2 features',
  ],
])('refuses bad input %#, and says why', (call, message) => {
  expect(call).toThrow(InputError);
  expect(call).toThrow(message);
});
