import {
  cachedState,
  createRandom,
  matrix,
  sampleEpisodes,
  scoreEpisodes,
  silentReporter,
} from '@fewfold/core';
import { fitCalibration } from '@fewfold/select';
import { expect, it } from 'vitest';
import { compose } from './compose.js';
import { passedPlugin } from './workspace/plugins.js';

const TASK = { way: 2, shot: 1, query: 200 };
const VAL_EPISODES = 100;
const val = [0, 1].map((c) => ({
  name: `${c}`,
  images: Array.from({ length: 201 }, (_, i) => ({ id: 1000 * c + i })),
}));

/** Scorers `a` and `b` count their makings and their tasks. */
async function composed(scorers = {}) {
  const calls = { created: [], a: 0, b: 0 };
  const counting = {
    role: 'baseline',
    options: { properties: { name: {} } },
    create({ name }) {
      calls.created.push(name);
      const adapt = async ({ images, way }) => {
        calls[name]++;
        const score = async (queries) =>
          matrix(queries.length, way, (q, c) => -Math.abs(queries[q].id - images[c].id) / 1000);
        return { score };
      };
      return { scoreKind: 'logits', adapt };
    },
  };
  const entries = { a: { type: 'counting', name: 'a' }, b: { type: 'counting', name: 'b' }, ...scorers };
  const source = {
    config: { version: 1, scorers: entries },
    plugins: [passedPlugin({ name: 'counting', scorers: { counting } })],
    fitSeed: 0,
    fitted: cachedState(new Map()),
    data: { splitsIfAny: async () => ({ val }), fingerprint: () => 'val' },
  };
  const composition = await compose(source, { threads: 1, reporter: silentReporter, plugins: [] });
  return { calls, composition, scorers: composition.scorers(TASK) };
}

const ensemble = (...members) => ({ type: 'ensemble', members });

it('builds a scorer on first use, and once for each task', async () => {
  const { calls, composition, scorers } = await composed({ both: ensemble('a', 'a') });
  await Promise.all([scorers.get('a'), scorers.get('both')]);
  expect(calls.created).toEqual(['a']);
  await composition.scorers(TASK).get('a');
  expect(calls.created).toEqual(['a', 'a']);
});

it('scores val once for each scorer, under nested ensembles, other ensembles and calibration', async () => {
  const { calls, scorers } = await composed({ inner: ensemble('a', 'b'), outer: ensemble('inner', 'a') });
  await fitCalibration(scorers, await scorers.get('outer'), val, false);
  await scorers.ensembler.combine([await scorers.get('b'), await scorers.get('a')]);
  expect([calls.a, calls.b]).toEqual([VAL_EPISODES, VAL_EPISODES]);
});

it('measures the ensemble that it ships, and runs its members once beside it', async () => {
  const { calls, scorers } = await composed({ both: ensemble('a', 'b') });
  const [a, b, both] = await Promise.all(['a', 'b', 'both'].map((name) => scorers.get(name)));
  const models = [a.model, both.model, await scorers.ensembler.combine([a, b])];
  const random = createRandom(0, 'test');
  const { value: block } = await scoreEpisodes(models, sampleEpisodes(val, TASK, 3, random), random).next();
  for (const { scores } of block) expect(scores[2]).toEqual(scores[1]);
  expect([calls.a, calls.b]).toEqual([VAL_EPISODES + 3, VAL_EPISODES + 3]);
});

it('hands a modifier down to the members of an ensemble', async () => {
  const { scorers } = await composed({ both: ensemble('a', 'b:flip') });
  const family = await (await scorers.get('both:flip')).family();
  expect(family.map(({ name }) => name).sort()).toEqual(['a:flip', 'b:flip', 'both:flip']);
});

it('refuses a circle of scorers', async () => {
  const { scorers } = await composed({ x: ensemble('a', 'y'), y: ensemble('x') });
  await expect(scorers.get('x')).rejects.toThrow('scorer "y": it depends on itself, through "x".');
});
