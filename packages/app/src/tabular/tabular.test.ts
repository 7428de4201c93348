import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createRandom } from '@fewfold/core';
import { describe, expect, it } from 'vitest';
import { scratch } from '../../../../test/support/scratch.js';
import { SHARED, shared } from '../../../../test/support/shared.js';
import { type TabularOptions, type TabularResult, tabular } from './tabular.js';

/** Overlapping blobs, one for each label. */
function blobs(labels: readonly string[]): string {
  const random = createRandom(0, 'blobs');
  const lines = labels.map(
    (label) => `${random.normal() + 3 * labels.indexOf(label)},${random.normal()},${label}`,
  );
  const path = join(scratch(), 'blobs.csv');
  writeFileSync(path, ['x,y,kind', ...lines].join('\n'));
  return path;
}

const repeat = (labels: string[], times: number) => Array.from({ length: times }, () => labels).flat();
const options = {
  data: blobs(repeat(['fox', 'owl', 'elk'], 40)),
  label: 'kind',
  splits: 3,
  rounds: 30,
  threads: 1,
};
const withoutTimes = (result: TabularResult) =>
  JSON.stringify(result, (key, value) => (key.endsWith('Seconds') ? undefined : value));

it('reports accuracy per method, by split and by number of rounds', async () => {
  const { methods, ...rest } = await tabular({ ...options, method: 'gbrff2,pbrff' });
  const classes = { elk: 40, fox: 40, owl: 40 };
  expect(rest).toEqual({
    version: 1,
    rows: 120,
    features: 2,
    classes,
    splits: 3,
    tuned: false,
    warnings: [],
  });
  expect(Object.keys(methods)).toEqual(['gbrff2', 'pbrff']);
  for (const { accuracy, byRounds, bySplit } of Object.values(methods)) {
    expect(accuracy).toBeGreaterThan(0.8);
    expect(accuracy).toBeCloseTo(bySplit.reduce((sum, split) => sum + split.accuracy, 0) / 3, 12);
    expect(byRounds.map(({ rounds }) => rounds)).toEqual([1, 2, 5, 10, 20, 30]);
    expect(byRounds.at(-1)?.accuracy).toBe(accuracy);
  }
  expect(methods.gbrff2?.bySplit[0].parameters).toEqual({ gamma: 1 / 2, lambda: 1 / 16 });
});

it.each(['gbrff2', 'pbrff'] as const)("has on %s's curve what fewer rounds would give", async (method) => {
  const run = async (rounds: number) => (await tabular({ ...options, method, rounds })).methods[method];
  expect((await run(30))?.byRounds[1].accuracy).toBe((await run(2))?.accuracy);
});

it('gives the same figures on any number of threads, and others for another seed', async () => {
  const run = async (changes: Partial<TabularOptions>) =>
    withoutTimes(await tabular({ ...options, rounds: 5, tune: true, ...changes }));
  const first = await run({});
  expect(await run({ threads: 2 })).toBe(first);
  expect(await run({ seed: 1 })).not.toBe(first);
  expect(await run({ fitSeed: 1 })).not.toBe(first);
});

it('tunes on the smallest table that it accepts, and warns of two spellings of a class', async () => {
  const data = blobs(repeat(['Fox', 'fox'], 3));
  const { methods, warnings } = await tabular({ ...options, data, rounds: 3, tuneRows: 1 });
  expect(methods.gbrff2?.accuracy).toBeGreaterThanOrEqual(0.5);
  expect(warnings).toEqual(['"Fox" and "fox" count as two classes.']);
});

it.each<[Partial<TabularOptions>, string]>([
  [{ data: 'absent.csv' }, 'absent.csv: there is no such file'],
  [{ data: blobs(['fox', 'fox', 'fox']) }, 'two classes or more'],
  [{ label: 'x', ignore: ['kind'] }, 'check that column "x" holds classes: it has 120 different values'],
  [{ method: ['gbrf2'] }, 'unknown method "gbrf2". Did you mean "gbrff2"?'],
  [{ data: blobs(['fox', 'fox', 'fxo', 'fox']) }, 'row 4: class "fxo" has only 1 of the 3 rows'],
  [{ splits: 0 }, 'splits must be a whole number'],
  [{ lambda: -1 }, 'lambda must be a number from 0'],
])('refuses bad options %#', async (changes, message) => {
  await expect(tabular({ ...options, ...changes })).rejects.toThrow(message);
});

describe.skipIf(!SHARED)('on wdbc, with default parameters', () => {
  // The authors' own classifiers, run on 20 other splits.
  const reference = { pbrff: 0.962, 'gbrff0.5': 0.949, gbrff1: 0.968, 'gbrff1.5': 0.948, gbrff2: 0.971 };

  it.each(Object.entries(reference))(
    "%s is within a point of the authors' program",
    async (method, expected) => {
      const data = shared('data/uci/wdbc.csv');
      const { methods } = await tabular({ data, label: 'label', method, threads: 1 });
      expect(Math.abs(Object.values(methods)[0].accuracy - expected)).toBeLessThan(0.01);
    },
  );
});
