// What a third party's types can declare, and its modifiers.
import { join } from 'node:path';
import { bundle, checkScorer, compare, loadBundle, predict } from 'fewfold';
import { expect, it } from 'vitest';
import { petProject } from './support/pets.js';
import { ROOT } from './support/shared.js';
import { TOY_CONFIG, write } from './support/toy.js';

const { toy, support, images } = await petProject();
const quick = { episodes: 10, query: 3, validationEpisodes: 20, fusion: 'calibrated' };

it('the example that is made for each baseline chooses with select, and passes the checks', async () => {
  const options = toy.amended({
    plugins: [join(ROOT, 'examples/power/power.mjs')],
    scorers: { second: { type: 'protonet', encoder: 'b' } },
  });
  const [{ ensembles, scorers }] = (await compare({ ...options, ...quick, with: 'power' })).runs;
  expect(ensembles.map((each) => each.with)).toEqual([['power:protonet'], ['power:second']]);
  expect(scorers['power:second'].choices).toEqual([expect.stringContaining('to the power')]);
  expect(scorers['power:second'].accuracy).not.toBe(scorers['power:protonet'].accuracy);
  expect((await checkScorer('power:protonet', options)).passed).toBe(true);
});

/** Turns any scorer's choice upside down. */
const contrary = (create) => async (context) => {
  const { adapt, scoreKind } = await create(context);
  const negated = ({ data, ...shape }) => ({ ...shape, data: data.map((score) => -score) });
  return {
    scoreKind,
    adapt: async (task) => {
      const { score } = await adapt(task);
      return { score: async (queries) => negated(await score(queries)) };
    },
  };
};

it('a modifier wraps any scorer, and a bundle keeps it', async () => {
  const plugins = [{ name: 'contrary', modifiers: { contrary } }];
  const options = { ...toy.options, plugins, support, scorer: 'protonet:contrary' };
  const { predictions } = await predict({ ...options, images });
  expect(predictions.filter(({ file, label }) => file.endsWith(`${label}.png`))).toEqual([]);

  const { out } = await bundle({ ...options, out: toy.path('contrary.fewfold') });
  const answers = await (await loadBundle(out, { plugins })).classify(images);
  expect(answers.map(({ label }) => label)).toEqual(predictions.map(({ label }) => label));
  await expect(loadBundle(out)).rejects.toThrow('needs the plug-in "contrary"');
});

it('a type may come before the built-in candidates of auto', async () => {
  const create = ({ encoder }, context) => context.scorer(`centroid:${encoder}`);
  const options = { required: ['encoder'], properties: { encoder: { type: 'string' } } };
  const plugins = [
    { name: 'mine', scorers: { mine: { role: 'plugin', auto: { rank: -9 }, options, create } } },
  ];
  const config = write(toy.path('bare.json'), { version: 1, encoders: TOY_CONFIG.encoders });
  expect((await predict({ ...toy.options, config, plugins, support, images })).scorer).toBe('mine:a');
});

it('a modifier after the followed scorer applies to self, and an encoder may be named in its place', async () => {
  const names = ['self:protonet', 'self:a', 'self:protonet:flip'];
  const config = write(toy.path('no-val.json'), { ...TOY_CONFIG, data: { test: 'data/test' } });
  const [alone] = (await compare({ ...toy.options, ...quick, config, fusion: 'mean', with: names })).runs;
  expect(alone.scorers['self:a']).toEqual(alone.scorers['self:protonet']);
  expect(names.map((name) => alone.scorers[name].passes)).toEqual([1, 1, 2]);
});
