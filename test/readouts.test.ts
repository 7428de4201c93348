// `self` from a support set alone, on an encoder whose output has lost what tells the classes apart.
import { cpSync } from 'node:fs';
import { bundle, checkScorer, compare, evaluate, exportBundle, loadBundle, predict } from 'fewfold';
import { expect, it } from 'vitest';
import { centred, cornered, network, photos, SIDE } from './support/squares.js';
import { recorder, toyProject, write } from './support/toy.js';

const toy = await toyProject();
write(toy.path('net.onnx'), network('stage'));
const [support, test] = [
  await photos(toy.path('few'), 3, centred),
  await photos(toy.path('new'), 15, centred, 50),
];
const encoders = { net: { path: 'net.onnx', preprocess: { mean: [0.5] } } };
const options = { ...toy.options, config: write(toy.path('photos.json'), { version: 1, encoders }) };
const choicesOf = async (more) =>
  (await bundle({ ...options, out: toy.path('b.fewfold'), ...more })).choices.join(' ');

it('is what auto takes, finds the middle, and embeds each photo once for all the candidates', async () => {
  const reporter = recorder();
  const { scorers } = await evaluate({ ...options, support, test, scorer: 'auto,whitened:net', reporter });
  expect(scorers.auto.chosen).toEqual(['self:net']);
  expect(scorers.auto.accuracy - scorers['whitened:net'].accuracy).toBeGreaterThan(0.2);
  const embedded = reporter.work.filter(({ label }) => label.startsWith('embedding'));
  expect(embedded.reduce((sum, { total }) => sum + total, 0)).toBeLessThanOrEqual(12 + 60);
  expect(await choicesOf({ support })).toMatch(
    /^It relies most on the (layout of the )?middle.* at layer \d of 2/,
  );
});

it('with one photo a class, distrusts the middle where the subjects lie elsewhere, and says what to try', async () => {
  const [inMiddle, elsewhere] = [
    await photos(toy.path('one'), 1, centred),
    await photos(toy.path('corners'), 1, cornered),
  ];
  expect(await choicesOf({ support: inMiddle })).toMatch(/middle of the picture.*Add a second/);
  const said = await choicesOf({ support: elsewhere });
  expect(said).toMatch(/^It relies most on the encoder's output.*Cropping/);
  expect(said).not.toContain('middle of the picture at');
});

it.each(['self:net', 'self:net:simforest'])(
  '%s ships: a bundle, its edits and its graph agree',
  async (scorer) => {
    const { out } = await bundle({ ...options, support, scorer, keep: 0.8, out: toy.path('ships.fewfold') });
    const [direct, shipped] = [
      await predict({ ...options, support, scorer, images: [test] }),
      await predict({ bundle: out, images: [test] }),
    ];
    expect(shipped.predictions).toEqual(direct.predictions);
    const { agreement } = await exportBundle({ bundle: out, out: toy.path('ships.onnx'), images: [test] });
    expect(agreement.at(-1)).toMatchObject({ count: 60, sameLabel: 60, difference: expect.closeTo(0, 2) });

    const classifier = await loadBundle(out);
    await classifier.removeClass('c3');
    await classifier.recalibrate({ keep: 0.7 });
    expect(classifier.calibration).toMatchObject({ source: 'support', threshold: { keep: 0.7 } });
  },
);

it('passes the checks where each task weighs the read-outs for itself', async () => {
  const { checks } = await checkScorer('self:net', { ...options, data: test, way: 3, shot: 4 });
  expect(checks.filter(({ status }) => status === 'failed')).toEqual([]);
});

const resized = { net: { ...encoders.net, preprocess: { mean: [0.5], resize: [SIDE, SIDE] } } };
const withData = (name) => ({
  ...toy.options,
  config: write(toy.path(name), { version: 1, data: 'data', encoders: resized }),
});

it('leaves what it learnt from a dataset behind on another kind of image', async () => {
  const task = { way: 4, shot: 3, query: 5, episodes: 20, validationEpisodes: 50, fusion: 'calibrated' };
  const scorers = { baseline: 'protonet:net', with: 'self' };
  const [run] = (await compare({ ...withData('source.json'), ...task, ...scorers, target: { test } })).runs;
  expect(run.scorers['protonet:net'].accuracy).toBeLessThan(0.6);
  expect(run.ensembles[0].accuracy).toBeGreaterThan(0.8);
});

it('is fitted anew when its entry comes to name another network', async () => {
  const asked = { ...withData('changing.json'), scorer: 'self:net', support, out: toy.path('c.fewfold') };
  const before = await bundle(asked);
  write(toy.path('other.onnx'), network('block'));
  write(asked.config, {
    version: 1,
    data: 'data',
    encoders: { net: { ...resized.net, path: 'other.onnx' } },
  });
  expect((await bundle(asked)).calibration).toEqual(before.calibration);
});

it.each(['predict', 'bundle'])(
  '%s learns from no support photo that also lies in the train split',
  async (name) => {
    const data = toy.path(`leaky-${name}`);
    cpSync(toy.path('data'), data, { recursive: true });
    cpSync(support, `${data}/train`, { recursive: true });
    const run = (more) => {
      const asked = { ...withData('leaky.json'), scorer: 'centroid:net', support, ...more };
      return name === 'predict'
        ? predict({ ...asked, images: [test] })
        : bundle({ ...asked, out: toy.path('l.fewfold') });
    };
    const [clean, leaky] = [await run({}), await run({ data })];
    expect(leaky.warnings.join()).toContain('has 12 of your photos');
    expect(leaky.calibration).toEqual(clean.calibration);
  },
);
