import { cachedState, matrix, silentReporter, UnsupportedTaskError } from '@fewfold/core';
import { imageFromBytes } from '@fewfold/datasets';
import { expect, it } from 'vitest';
import { compose } from '../compose.js';
import { passedPlugin } from '../workspace/plugins.js';
import { fitClassifier } from './fit.js';

const classes = [0, 1].map((label) => ({
  name: `${label}`,
  images: Array.from({ length: 10 }, (_, i) => imageFromBytes(Uint8Array.of(label, i))),
}));
const truthOf = (image) => classes.findIndex(({ images }) => images.includes(image));

/** It answers 2 for the true class of the images that it `knows`, and else 1 for the wrong one. */
const modelOf = (knows) => ({
  scoreKind: 'logits',
  adapt: async () => ({
    score: async (queries) =>
      matrix(queries.length, 2, (q, c) => (c === truthOf(queries[q]) ? 2 * Number(knows(queries[q])) : 1)),
  }),
});

const CREATORS = {
  poor: () => modelOf((image) => classes[0].images.includes(image)),
  good: () => modelOf(() => true),
  /** These two know just the images that they were fitted on. */
  async ofTrain(context) {
    const train = await context.split('train');
    if (!train) throw new UnsupportedTaskError('it needs classes to learn from.');
    return modelOf((image) => train.some(({ images }) => images.includes(image)));
  },
  async ofSupport(context) {
    const lent = await context.support();
    return { ...modelOf((image) => lent?.images.flat().includes(image) ?? false), choices: lent?.folds };
  },
  async greedy(context) {
    await context.split('train');
    throw new UnsupportedTaskError('it needs a hundred classes.');
  },
};

async function fit(scorer, names, more = {}) {
  const types = names.map((name) => [
    name,
    { role: 'plugin', options: {}, create: (_, context) => CREATORS[name](context) },
  ]);
  const source = {
    config: { version: 1, scorers: Object.fromEntries(names.map((type) => [type, { type }])) },
    plugins: [passedPlugin({ name: 'fakes', scorers: Object.fromEntries(types) })],
    fitSeed: 0,
    fitted: cachedState(new Map()),
  };
  const { scorers, models } = await compose(source, { threads: 1, reporter: silentReporter, plugins: [] });
  const options = { scorer, groups: async () => undefined, ...more };
  const support = classes.map(({ images }) => images);
  return (
    await fitClassifier({ scorers: scorers({ way: 2, shot: 10, query: 15 }), models }, support, options)
  ).parts;
}

it('judges each candidate only on images that it was not fitted on', async () => {
  expect((await fit('auto', ['poor', 'ofTrain', 'ofSupport'])).scorer.name).toBe('poor');
  expect((await fit('auto', ['poor', 'ofSupport', 'good'])).scorer.name).toBe('good');
});

it('lends the support set, with folds that keep its groups together', async () => {
  const [first, ...rest] = classes[0].images.slice(0, 3);
  const groups = async () => new Map(rest.map((image) => [image, first]));
  const { scorer, isTrainSet } = await fit('ofSupport', ['ofSupport'], { groups });
  const together = scorer.unguarded.choices.map(({ queries }) =>
    rest.filter((image) => queries[0].includes(image)),
  );
  expect([isTrainSet, together.map(({ length }) => length).sort()]).toEqual([true, [0, 0, 0, 0, 2]]);
  expect((await fit('good', ['good'])).isTrainSet).toBe(false);
});

it('takes thresholds from held-out scores, and fits only what is asked for', async () => {
  const kept = await fit('ofTrain', ['ofTrain'], { keep: 0.9, calibrate: 'scale' });
  expect(kept.calibration).toMatchObject({ source: 'support', threshold: { value: 1, keep: 0.9 } });
  expect(await fit('good', ['good'])).toMatchObject({
    calibration: { source: 'none' },
    knownScores: undefined,
  });
});

it('says that more images would help a scorer that read the train split, whatever its message', async () => {
  await expect(fit('greedy', ['greedy'])).rejects.toThrow('a hundred classes. The support set would do');
});
