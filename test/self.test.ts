import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkScorer, compare, predict, score } from 'fewfold';
import { describe, expect, it } from 'vitest';
import { scratch } from './support/scratch.js';
import { ROOT } from './support/shared.js';
import { classes, pluginOf, recorder, TOY_CONFIG, toyProject, write, writeClasses } from './support/toy.js';

const toy = await toyProject();
const { protonet } = TOY_CONFIG.scorers;
const quick = { episodes: 50, query: 3, fusion: 'calibrated' };
let configs = 0;
/** Options for a configuration with these scorers and no others. */
const only = (scorers, more = {}) => ({
  ...toy.options,
  ...quick,
  config: write(toy.path(`only-${configs++}.json`), { ...TOY_CONFIG, scorers, ...more }),
});

it('helps a real model by more than its control, and tells handwriting from its mirror image', async () => {
  const options = { config: join(ROOT, 'adapters.json'), cacheDir: scratch(), maxPerClass: 12, query: 3 };
  const [run] = (
    await compare({
      ...options,
      baseline: 'protonet,feat',
      with: 'self',
      fusion: 'calibrated',
      episodes: 400,
    })
  ).runs;
  expect(run.ensembles.map((each) => each.with)).toEqual([['self:protonet'], ['self:feat']]);
  for (const { gain, overControl } of run.ensembles)
    expect(Math.min(gain, overControl)).toBeGreaterThan(0.01);
  expect(run.scorers['self:protonet'].choices.join()).toMatch(
    /the layout of layer 2 of 3.*(mirrored or shifted, did not help|each image with two shifts)/,
  );
  expect(run.scorers['self:feat']).toEqual(run.scorers['self:protonet']);
});

it('lets no test class reach a choice or a weight', async () => {
  const data = toy.path('other-test');
  for (const split of ['train', 'val'])
    cpSync(toy.path('data', split), `${data}/${split}`, { recursive: true });
  await writeClasses(`${data}/test`, classes('other', 6, 20));
  const episodesFile = write(toy.path('fixed.json'), [
    Object.fromEntries(
      [
        ['Support', 100],
        ['Query', 101],
      ].map(([side, image]) => [side, [10, 11].map((c) => [`train/train${c}/${image}.png`])]),
    ),
  ]);
  const learnt = async (more) => {
    const options = { ...only({ protonet }), cacheDir: scratch(), ...more };
    const [{ scorers, ensembles }] = (await compare({ ...options, with: 'self' })).runs;
    const { config, cacheDir, data } = options;
    const { scores } = await score({ config, cacheDir, data, scorer: 'self:protonet', episodesFile });
    return [scorers['self:protonet'].choices, ensembles[0].parameters, scores];
  };
  expect(await learnt({ data, seed: 5, threads: 1 })).toEqual(await learnt({}));
});

it('is the default where there is no plug-in, and a second run refits and embeds nothing', async () => {
  const [options, reporter] = [only({ protonet }), recorder()];
  const first = await compare(options);
  expect(first.runs[0].ensembles[0].with).toEqual(['self:protonet']);
  expect(await compare({ ...options, reporter })).toEqual(first);
  expect(reporter.labels()).toEqual(['test episodes']);
  expect(Object.keys((await compare({ ...options, with: '' })).runs[0].scorers)).toEqual(['protonet']);
});

it('is a candidate of auto, and joins other plug-ins', async () => {
  const membersOf = async (options) => (await compare(options)).runs[0].ensembles[0].with;
  expect(await membersOf({ ...only({ protonet }), with: 'auto' })).toEqual(['self:protonet']);
  expect(await membersOf({ ...toy.options, ...quick, with: 'self,simforest' })).toEqual([
    'self:protonet',
    'simforest',
  ]);
});

it.each(['sum', 'simforest', 'gbrff'])(
  'passes the checks when its scores are combined by %s',
  async (combine) => {
    const { config, cacheDir } = only({ mine: { type: 'self', encoder: 'a', combine } });
    const { checks } = await checkScorer('mine', { config, cacheDir });
    expect(checks.filter(({ status }) => status !== 'passed').map(({ name }) => name)).toEqual(['probe']);
  },
);

it('does what it can with no train classes', async () => {
  const [run] = (await compare(only({ protonet }, { data: { val: 'data/val', test: 'data/test' } }))).runs;
  expect(run.scorers['self:protonet'].choices.join()).toContain('With no train classes');
  expect(run.scorers['self:protonet'].accuracy).toBeGreaterThan(run.scorers.protonet.accuracy - 0.05);
});

it('weighs its read-outs on each support set where there is no val', async () => {
  const options = { ...only({ protonet }, { data: { test: 'data/test' } }), fusion: 'mean', shot: 5 };
  const [{ scorers }] = (await compare(options)).runs;
  expect(scorers['self:protonet'].choices.join()).toContain(
    'each support set weighs the read-outs for itself',
  );
  expect(scorers['self:protonet'].accuracy).toBeGreaterThan(scorers.protonet.accuracy - 0.1);
});

describe('where it cannot run, the default goes on without it and a request for it is refused:', () => {
  const blind = pluginOf({ blind: (context) => context.scorer('protonet:a') }, 'baseline');
  const damaged = toy.path('damaged');
  cpSync(toy.path('data'), damaged, { recursive: true });
  write(`${damaged}/train/train10/100.png`, readFileSync(`${damaged}/train/train10/100.png`).subarray(0, 90));

  it.each([
    [
      'batch statistics',
      only({ protonet }, { encoders: { a: { ...TOY_CONFIG.encoders.a, batchStatistics: true } } }),
      'uses batch statistics',
    ],
    ['no encoder', { ...only({ blind: { type: 'blind' } }), plugins: [blind] }, 'has no "encoder"'],
    ['a damaged train image', { ...only({ protonet }), data: damaged }, 'train10/100.png'],
  ])('%s', async (_, options, reason) => {
    const [run] = (await compare(options)).runs;
    expect(run).toMatchObject({ ensembles: [], skipped: [{ reason: expect.stringContaining(reason) }] });
    await expect(compare({ ...options, with: 'self' })).rejects.toThrow(reason);
  });
});

it("gives way to a user's entry or type of that name", async () => {
  const [own] = (
    await compare({ ...only({ protonet, self: { type: 'linear', encoder: 'b' } }), with: 'self' })
  ).runs;
  expect(own.ensembles[0].with).toEqual(['self']);
  const plugins = [pluginOf({ self: (context) => context.scorer('centroid:b') })];
  expect((await compare({ ...only({ protonet }), plugins })).runs[0]).toMatchObject({
    ensembles: [],
    skipped: [],
  });
});

it('refines the scores that a pair classifier gives, and not the sum that it was given', async () => {
  const mine = { type: 'self', encoder: 'a', use: [], combine: 'simforest' };
  const options = only({ protonet, plain: mine, refined: { ...mine, transductive: true } });
  const { runs } = await compare({ ...options, query: 10, with: 'refined', validationEpisodes: 40 });
  expect(runs[0].scorers.refined.choices.join()).toContain('soft k-means');
  // Its weights make logits of the very scores that they were fitted on, so calibration has nothing to add.
  const { calibration } = await predict({
    config: options.config,
    cacheDir: options.cacheDir,
    scorer: 'refined',
    support: await writeClasses(toy.path('own'), classes('own', 5, 1)),
    images: [toy.path('own')],
  });
  expect(calibration.scale).toBeCloseTo(1, 0);
});
