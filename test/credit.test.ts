import { compare } from 'fewfold';
import { expect, it } from 'vitest';
import { node, toyEncoder, toyProject, WIDTH, write } from './support/toy.js';

const toy = await toyProject();
const quick = { episodes: 200, baseline: 'protonet' };

it('splits a gain into parts that add up, and pairs the ensemble with its control and its best member', async () => {
  const [run] = (await compare({ ...toy.options, ...quick })).runs;
  const [own] = (await compare({ ...toy.options, ...quick, with: 'centroid:a', fusion: 'calibrated' }))
    .runs[0].ensembles;
  const [ensemble, control] = [run.ensembles[1], run.controlEnsembles[1]];
  const near = (value) => expect.closeTo(value, 9);
  expect(ensemble).toMatchObject({
    credit: {
      centring: near(own.gain),
      encoder: near(control.gain - own.gain),
      method: near(ensemble.gain - control.gain),
    },
    overControl: near(ensemble.accuracy - control.accuracy),
    overBestMember: near(
      ensemble.accuracy - Math.max(run.scorers.protonet.accuracy, run.scorers.simforest.accuracy),
    ),
    passes: 2,
  });
  expect(ensemble.overBestMemberCi95).toBeGreaterThan(0);
  expect([own.passes, run.scorers['centroid:a'].role]).toEqual([1, 'control']);
});

it("credits centring, and not the plug-in's encoder, where the baseline only lacks that", async () => {
  const offset = { name: 'offset', shape: [WIDTH], data: new Float32Array(WIDTH).fill(40) };
  write(
    toy.path('offset.onnx'),
    toyEncoder(1, { after: [node('Add', ['y', 'offset'], 'embedding')], initializers: [offset] }),
  );
  const options = toy.amended({
    encoders: { offset: { path: 'offset.onnx', preprocess: { mean: [0.5] } } },
    scorers: { protonet: { type: 'protonet', encoder: 'offset', distance: 'dot' } },
  });
  const [{ verdict }] = (await compare({ ...options, ...quick, with: 'linear:a' })).runs;
  expect(verdict).toMatch(
    /helps protonet.*comes from centring.*about as well.*only centres the baseline's own embeddings/,
  );
});

it.each([
  ['val', {}],
  ['no val', { data: { train: 'data/train', test: 'data/test' } }],
])('under mean fusion, with %s, a sharper copy of the control gains about as much as it', async (_, more) => {
  const scorers = {
    sharp: { type: 'protonet', encoder: 'b', distance: 'cosine', temperature: 0.12, role: 'plugin' },
  };
  const [run] = (
    await compare({ ...toy.amended({ scorers, ...more }), ...quick, with: 'sharp', fusion: 'mean' })
  ).runs;
  expect(run.ensembles[0].gain).toBeGreaterThan(0.05);
  expect(Math.abs(run.ensembles[0].overControl)).toBeLessThan(0.015);
  expect(run.controlEnsembles[0].temperatures[0]).toBeLessThan(0.3);
});
