import { createRandom, matrix } from '@fewfold/core';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { runExperiment } from './experiment.js';
import { type Examples, examplesOf } from './inputs.js';
import { crossValidation, holdOut } from './splits.js';
import { rings } from './testing.js';
import { tune } from './tune.js';

/** Each row holds its own number. */
const numbered = fc.array(fc.integer({ min: 3, max: 40 }), { minLength: 2, maxLength: 4 }).map((sizes) => {
  const labels = sizes.flatMap((size, label) => new Array<number>(size).fill(label));
  return {
    sizes,
    labels,
    examples: examplesOf(
      matrix(labels.length, 1, (row) => row),
      labels,
    ),
  };
});
const countOf = ({ labels }: Examples, label: number) => labels.filter((other) => other === label).length;
const idsOf = (parts: readonly Examples[]) =>
  parts.flatMap(({ rows }) => [...rows.data]).sort((a, b) => a - b);

it('holds out 30% of each class, and puts each row on one side with its own label', () => {
  fc.assert(
    fc.property(numbered, fc.nat(), ({ sizes, labels, examples }, seed) => {
      const [training, test] = holdOut(examples, 0.3, createRandom(seed, ''));
      expect(idsOf([training, test])).toEqual([...labels.keys()]);
      expect([...test.labels]).toEqual(Array.from(test.rows.data, (id) => labels[id]));
      expect(sizes.map((_, label) => countOf(test, label))).toEqual(
        sizes.map((size) => Math.round(0.3 * size)),
      );
    }),
  );
});

it('validates on each row once, in folds that share each class evenly', () => {
  fc.assert(
    fc.property(numbered, fc.nat(), ({ sizes, labels, examples }, seed) => {
      const folds = [...crossValidation(examples, 5, createRandom(seed, ''))];
      expect(idsOf(folds.map(([, validation]) => validation))).toEqual([...labels.keys()]);
      for (const fold of folds) {
        expect(idsOf(fold)).toEqual([...labels.keys()]);
        for (const [label, size] of sizes.entries())
          expect(Math.abs(countOf(fold[1], label) - size / 5)).toBeLessThan(1);
      }
    }),
  );
});

it('tunes to the narrow kernel that close rings need, and keeps an option that is given', () => {
  const { rows, labels } = rings(400, 4, 1);
  const examples = examplesOf(
    rows,
    labels.map((label) => label % 2),
  );
  const settings = tune(examples, { variant: 'pbrff', rounds: 30, beta: 0.5 }, createRandom(0, ''));
  expect(settings.gamma).toBeGreaterThanOrEqual(1);
  expect(settings.cost).toBeGreaterThan(1);
  expect(settings.beta).toBe(0.5);
});

it('stays at chance on random labels, however hard it tunes', () => {
  const random = createRandom(0, 'noise');
  const examples = examplesOf(
    matrix(400, 30, () => random.normal()),
    Array.from({ length: 400 }, (_, i) => i % 2),
  );
  const experiment = {
    examples,
    options: { rounds: 20 },
    splitSeed: 0,
    split: 0,
    tuneRows: 400,
    checkpoints: [],
  };
  expect(runExperiment(experiment).accuracy).toBeLessThan(0.62);
});
