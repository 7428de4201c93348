import { createRandom, crossPairs, differences, matrix, rowsOf, silentReporter } from '@fewfold/core';
import { expect, it } from 'vitest';
import { gbrffLearner } from './learner.js';
import { GBRFF_VARIANTS } from './options.js';
import { mean } from './testing.js';

const random = createRandom(0, 'embeddings');
/** Embeddings of seven numbers. Those of class `row % 2` lie close together. */
const embeddings = (count: number) => rowsOf(matrix(count, 7, (row) => (row % 2) + 0.2 * random.normal()));
const sameClass = (count: number, cols: number) =>
  Uint8Array.from({ length: count * cols }, (_, pair) => Number(Math.floor(pair / cols) % 2 === pair % 2));

it.each(GBRFF_VARIANTS)('%s judges new pairs, with the same bits on every path', async (variant) => {
  const learner = gbrffLearner({ variant, rounds: 11, frequencies: 3 });
  const rows = differences(crossPairs([{ queries: embeddings(20), means: embeddings(10) }]));
  const model = await learner.fit(rows, sameClass(20, 10), { seed: 0, threads: 1, ...silentReporter });
  const pairs = crossPairs([{ queries: embeddings(1501), means: embeddings(6) }]);
  const [alone, threaded] = [await learner.load(model, 1), await learner.load(model, 2)];

  const expected = await alone.predict(differences(pairs));
  expect(
    mean(Array.from(sameClass(1501, 6), (same, i) => Number(expected[i] > 0.5 === (same === 1)))),
  ).toBeGreaterThan(0.95);
  expect(await alone.predictPairs?.(pairs)).toEqual(expected);
  expect(await Promise.all([threaded.predictPairs?.(pairs), threaded.predictPairs?.(pairs)])).toEqual([
    expected,
    expected,
  ]);
});
