import { execFileSync } from 'node:child_process';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { featuresOf, openFeatures } from '@fewfold/datasets';
import { compare, embed } from 'fewfold';
import { beforeAll, describe, expect, it } from 'vitest';
import { scratch } from './support/scratch.js';
import { PYTHON, ROOT } from './support/shared.js';

const folder = scratch();
const at = (name) => join(folder, name);
const common = { episodes: 20, query: 4, threads: 1, cacheDir: at('cache') };
const run = (name, options = {}) => compare({ ...common, features: at(name), with: [], ...options });

it('what embed writes gives the figures of the images themselves', async () => {
  const config = join(ROOT, 'adapters.json');
  const [encoder] = Object.keys(JSON.parse(readFileSync(config, 'utf8')).encoders);
  await embed({
    config,
    maxPerClass: 6,
    encoder,
    out: at('glyphs.npy'),
    threads: 1,
    cacheDir: common.cacheDir,
  });
  const on = (name) => ({
    ...common,
    maxPerClass: 6,
    baseline: `protonet:${name}`,
    with: `centroid:${name}`,
  });
  const figures = ({ runs: [{ scorers, ensembles }] }) =>
    [...Object.values(scorers), ...ensembles].map(({ accuracy }) => accuracy);
  expect(figures(await run('glyphs.npy', on('features')))).toEqual(
    figures(await compare({ config, ...on(encoder) })),
  );

  copyFileSync(at('glyphs.npy'), at('short.npy'));
  await expect(run('short.npy')).rejects.toThrow('has no labels');
  writeFileSync(at('short.index.json'), '{"version": 1, "rows": [{"class": "a"}]}');
  await expect(run('short.npy')).rejects.toThrow(/it has \d+ rows, and .* lists 1\./);
  writeFileSync(
    at('short.index.json'),
    readFileSync(at('glyphs.index.json'), 'utf8').replace('"split":"train"', '"split":null'),
  );
  await expect(run('short.npy')).rejects.toThrow('row 0 has no split');
});

describe.skipIf(!PYTHON)('files that NumPy and pandas wrote', () => {
  beforeAll(() => {
    execFileSync(PYTHON, [join(ROOT, 'test/support/features.py')], { cwd: folder });
  });

  async function contents(name) {
    const { train, val, test } = await openFeatures(at(name), { warn() {} });
    return [train, val, test].map((split) =>
      split?.map(({ name, images }) => [name, images.map((image) => [...featuresOf(image)])]),
    );
  }

  it.each(['npz', 'compressed', 'one.npz', 'easyfsl', 'snappy'])(
    '%s holds the values that were saved',
    async (name) => {
      expect(await contents(name)).toEqual(JSON.parse(readFileSync(at('expected.json'), 'utf8')));
    },
  );

  it('a lone file is tested whole if it is named for test or val, and else divided', async () => {
    for (const name of ['npz/val.npz', 'easyfsl/test/model.parquet.gzip']) {
      const { runs, warnings } = await run(name);
      expect([runs[0].classes, warnings]).toEqual([8, []]);
    }
    expect((await run('all.npz')).warnings.join()).toContain('has no splits');
  });

  it('needs no configuration, runs ProtoNet with self, and reports without images', async () => {
    const [report, perQuery] = [at('report.html'), at('queries.csv')];
    const { runs, data } = await run('npz', { with: undefined, report, perQuery, device: 'cuda' });
    expect([data, ...Object.keys(runs[0].scorers)]).toEqual([
      'npz',
      'protonet:features',
      'self:protonet:features',
      'centroid:features',
    ]);
    expect(runs[0].scorers['self:protonet:features'].choices).toContain(
      'Stored features have no other views.',
    );
    const page = readFileSync(report, 'utf8');
    expect(page).toContain('--device has no effect with --features');
    expect(page).toContain('<span>--features ');
    expect(page).not.toContain('class="thumb');
    expect(readFileSync(perQuery, 'utf8')).toMatch(/^5,1,1,test\/\d+,/m);
  });

  it("takes a configuration's scorers, and skips those on other encoders", async () => {
    const scorers = {
      mine: { type: 'protonet', encoder: 'features', distance: 'cosine' },
      other: { type: 'protonet', encoder: 'conv4' },
      forest: { type: 'simforest', encoder: 'features', trees: 5 },
    };
    writeFileSync(at('adapters.json'), JSON.stringify({ version: 1, scorers }));
    const [{ ensembles, skipped }] = (await run('npz', { config: at('adapters.json'), with: 'auto' })).runs;
    expect(ensembles.map(({ baseline }) => baseline)).toEqual(['mine']);
    expect(skipped.map(({ name }) => name)).toEqual(['other']);
  });

  it('episodes that were saved on one form replay on another', async () => {
    const saved = await run('npz', { saveEpisodes: at('episodes.json') });
    const replayed = await run('easyfsl', {
      episodes: undefined,
      query: undefined,
      episodesFile: at('episodes.json'),
    });
    expect(replayed.runs[0].scorers).toEqual(saved.runs[0].scorers);
  });

  it.each([
    ['nan.npz', {}, 'row 7 has NaN in column 2'],
    ['nan.parquet', {}, 'row 7 is empty, or has a null or NaN'],
    ['ragged.npz', {}, 'Give every row one length'],
    ['ragged.parquet', {}, 'row 7 has 5 values, and row 0 has 6'],
    ['mismatched.npz', {}, 'the shape (95), and there are 96 rows'],
    ['unlabelled.parquet', {}, 'row 7 has no class'],
    ['columns.parquet', {}, 'it has the columns a, b'],
    ['cut.parquet', {}, 'cannot read'],
    ['widths.npz', {}, /6 values in train .* 5 values in test/],
    ['novel.plk', {}, 'fewfold_export convert'],
    ['missing', {}, 'no such file'],
    ['.', {}, 'one set of features for each'],
    ['npz', { data: 'photos' }, 'takes the place of --data'],
    ['npz', { saveAs: 'best' }, 'has no encoder'],
    ['npz', { with: 'centroid:features:flip' }, 'needs mirror images'],
    ['npz', { with: 'centroid:conv4' }, 'the only encoder is "features"'],
    ['npz', { latex: at('npz/test.npz') }, 'would overwrite'],
  ])('%s with %j is refused', async (name, options, message) => {
    await expect(run(name, options)).rejects.toThrow(message);
  });
});
