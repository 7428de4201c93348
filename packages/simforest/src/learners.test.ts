import { InputError, matrix } from '@fewfold/core';
import { describe, expect, it } from 'vitest';
import { adaboost, extraTrees, mlp, mlRandomForest, randomForest } from './index.js';
import { accuracyOf, blobs, settings } from './testing.js';

describe.each([
  { name: 'random-forest', learner: randomForest({ trees: 30 }), rows: 1100, cols: 70 },
  { name: 'extra-trees', learner: extraTrees({ trees: 40, maxFeatures: 8 }), rows: 1100, cols: 70 },
  { name: 'adaboost', learner: adaboost({ trees: 30 }), rows: 1100, cols: 70 },
  { name: 'mlp', learner: mlp(), rows: 1100, cols: 13 },
  { name: 'ml-random-forest', learner: mlRandomForest({ trees: 9 }), rows: 100, cols: 6 },
])('$name', ({ learner, rows, cols }) => {
  const [data, labels] = blobs(rows, cols, 2);
  const [unseen, answers] = blobs(4500, cols, 2, 1);
  const fitted = learner.fit(data, labels, settings());

  it('learns to tell two blobs apart', async () => {
    const probabilities = await (await learner.load(await fitted, 1)).predict(unseen);
    expect(accuracyOf(probabilities, answers)).toBeGreaterThan(0.9);
    expect(probabilities.every((value) => value >= 0 && value <= 1)).toBe(true);
  });

  it('fits the same bytes on two threads', async () => {
    expect(Buffer.compare(await learner.fit(data, labels, settings(0, 2)), await fitted)).toBe(0);
  });

  it('scores a row alike in any batch, on any number of threads', async () => {
    const [alone, threaded] = [await learner.load(await fitted, 1), await learner.load(await fitted, 2)];
    const all = await threaded.predict(unseen);
    for (const [start, end] of [
      [0, 0],
      [7, 8],
      [2040, 2100],
      [4490, 4500],
    ]) {
      const batch = { rows: end - start, cols, data: unseen.data.subarray(start * cols, end * cols) };
      expect(await alone.predict(batch)).toEqual(all.slice(start, end));
    }
  });

  it.each([1, 2, 40])('learns from %i equal rows of one class', async (count) => {
    const same = matrix(count, 1, () => 3);
    const classifier = await learner.load(
      await learner.fit(same, new Uint8Array(count).fill(1), settings()),
      1,
    );
    expect((await classifier.predict(same))[0]).toBeGreaterThan(0.5);
  });

  it('refuses bad input with a message', async () => {
    await expect(learner.fit(data, labels.subarray(1), settings())).rejects.toThrow(/one label for each row/);
    await expect(learner.fit(data, labels.with(4, 2), settings())).rejects.toThrow(/row 4 has the label 2/);
    await expect(learner.fit(matrix(0, 3), new Uint8Array(), settings())).rejects.toThrow(InputError);
    const holed = { ...data, data: data.data.with(2 * cols + 1, Number.NaN) };
    await expect(learner.fit(holed, labels, settings())).rejects.toThrow(/row 2, column 1 is NaN/);
    await expect((await learner.load(await fitted, 1)).predict(matrix(1, cols + 1))).rejects.toThrow(
      /columns/,
    );
    await expect(learner.load((await fitted).subarray(0, 200), 1)).rejects.toThrow(InputError);
  });
});

it('refuses an option that is not a count', () => {
  expect(() => randomForest({ trees: 0 })).toThrow(/"trees" must be a whole number/);
});

describe('ml-random-forest', () => {
  it('counts the vote of every tree', async () => {
    const learner = mlRandomForest({ trees: 2 });
    const [data, labels] = blobs(60, 3, 50);
    const classifier = await learner.load(await learner.fit(data, labels, settings()), 1);
    expect(await classifier.predict(data)).toEqual(Float32Array.from(labels));
  });

  it('warns before a long job starts', async () => {
    const warn = (message: string) => {
      throw new Error(message);
    };
    await expect(mlRandomForest().fit(...blobs(12800, 4, 1), { ...settings(), warn })).rejects.toThrow(
      /\d+ minutes/,
    );
  });
});
