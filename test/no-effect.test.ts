// Whatever the user asks for either takes effect or is warned of.
import { add, bundle, cache, compare, embed, loadBundle, predict, score, tabular } from 'fewfold';
import { expect, it } from 'vitest';
import { readFixture, releasedProject } from './released/fixtures.js';
import { fewfold, write } from './support/toy.js';

const { folder, path, options } = releasedProject();
const [episodesFile, images] = [path('episodes.json'), [path('cat.png')]];
const task = { ...options, way: 3, query: 2, episodes: 2, baseline: 'protonet', with: [] };
const scoring = (scorer, more) => score({ ...options, episodesFile, scorer, ...more });
const scoringWith = (scorer, encoder) => {
  const encoders = { e: { path: 'vector.onnx', preprocess: {}, ...encoder } };
  const content = {
    ...readFixture('project/adapters.json'),
    encoders,
    scorers: { s: { encoder: 'e', ...scorer } },
  };
  return scoring('s', { config: write(path('changed.json'), content) });
};
const bundled = (more) =>
  bundle({ ...options, scorer: 'centroid', support: path('pets.zip'), out: path('b'), ...more });
const whole = {
  model: path('whole.onnx'),
  type: 'episode',
  preprocess: {},
  scoreKind: 'logits',
  order: 'class-major',
};

it.each([
  ['--scorer has no effect on compare.', () => compare({ ...task, scorer: 'no-such' })],
  ['--fusion has no effect with no plug-in to fuse.', () => compare({ ...task, fusion: 'mean' })],
  ['--fit-seed (fitSeed) has no effect on embed.', () => embed({ ...options, fitSeed: 1 })],
  ['--config has no effect on cache.', () => cache(options)],
  ['--seed has no effect on bundle.', () => bundled({ seed: 1 })],
  [
    '--data has no effect on a bundle.',
    async () => predict({ bundle: (await bundled()).out, images, data: 'anywhere' }),
  ],
  [
    '--pool has no effect on a whole-episode graph.',
    () => add({ ...options, ...whole, config: path('new.json'), pool: 'mean' }),
  ],
  [
    '--cost has no effect on gbrff2.',
    () => tabular({ data: path('table.csv'), label: 'label', splits: 1, cost: 2 }),
  ],
  [/^scorer "whole:flip": ":flip" has no effect/, () => scoring('whole:flip')],
  [/^encoder "flipped" has "flip" already/, () => scoring('deepset:flip')],
  [/"revision" has no effect/, () => scoringWith({ type: 'protonet' }, { revision: 'v2' })],
  [/"pool" has no effect/, () => scoringWith({ type: 'protonet' }, { pool: 'cls' })],
  [
    /"epochs" has no effect on random-forest/,
    () => scoringWith({ type: 'simforest', pairs: 50, trees: 2, epochs: 9 }),
  ],
  [/"cost" has no effect on gbrff2/, () => scoringWith({ type: 'gbrff', pairs: 50, rounds: 2, cost: 9 })],
])('%s', async (warning, call) => {
  expect((await call()).warnings).toEqual([
    expect.stringMatching(typeof warning === 'string' ? warning.replace(/[().]/g, '\\$&') : warning),
  ]);
});

it('a modifier that takes effect is not warned of', async () => {
  const [plain, flipped] = [await scoring('feat'), await scoring('feat:flip')];
  expect(flipped.scores).not.toEqual(plain.scores);
  expect(flipped.warnings).toEqual([]);
});

it('a classifier tells its reporter of options that it does not have', async () => {
  const heard = [];
  const reporter = {
    progress: () => ({ advance() {}, finish() {} }),
    warn: (message) => heard.push(message),
  };
  const classifier = await loadBundle(path('families.fewfold'), { reporter, config: 'a' });
  await classifier.classify(images, { rejct: true });
  expect(heard.join()).toMatch(/--config has no effect on loadBundle.*"rejct" has no effect on classify/);
});

it('the command line warns, and goes on', () => {
  expect(fewfold(folder, 'cache', '--device', 'cuda')).toMatchObject({
    status: 0,
    stderr: 'warning: --device has no effect on cache.\n',
  });
});
