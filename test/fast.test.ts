import { join } from 'node:path';
import { decodeModel } from '@fewfold/onnx';
import { bundle, evaluate, exportBundle, predict } from 'fewfold';
import { expect, it } from 'vitest';
import { readBundle } from '../packages/app/dist/bundle/bundle-file.js';
import { scratch } from './support/scratch.js';
import { centred, network, photos } from './support/squares.js';
import { toyEncoder, write } from './support/toy.js';

const folder = scratch();
const path = (name) => join(folder, name);
const [support, test] = [await photos(path('many'), 12, centred), await photos(path('new'), 5, centred, 50)];
const optionsFor = (name, graph, side) => {
  write(path(`${name}.onnx`), graph);
  const encoders = { net: { path: `${name}.onnx`, preprocess: { mean: [0.5], resize: [side, side] } } };
  return {
    config: write(path(`${name}.json`), { version: 1, encoders }),
    cacheDir: path('cache'),
    support,
    scorer: 'self:net',
    fast: true,
  };
};
const options = optionsFor('any-size', network('stage', 'side'), 64);

it('takes a cheaper form that is as good, and a bundle and its graph hold just that', async () => {
  const { out, choices } = await bundle({ ...options, keep: 0.9, out: path('fast.fewfold') });
  const [side] = (await readBundle(out)).encoders.net.preprocess.resize;
  expect(side).toBeLessThan(48);
  expect(choices[0]).toMatch(new RegExp(`with ${side} pixels in place of 64.* times as fast. On folds`));

  const direct = await predict({ ...options, images: [test] });
  expect(direct.predictions.filter(({ file, label }) => !file.includes(`/${label}/`))).toEqual([]);
  expect((await predict({ bundle: out, images: [test] })).predictions).toEqual(direct.predictions);
  expect((await exportBundle({ bundle: out, out: path('fast.onnx'), images: [test] })).passed).toBe(true);
  expect((await evaluate({ ...options, test })).scorers['self:net'].choices).toEqual(choices);
});

it('takes the safe form where there are too few photos to tell', async () => {
  const few = await photos(path('few'), 3, centred);
  const { choices } = await predict({ ...options, support: few, images: [test] });
  expect(choices[0]).toMatch(/with 48 pixels in place of 64, which .* too few photos/);
});

it('says so where the graph has no cheaper form, or a bundle is fixed already', async () => {
  const fixed = optionsFor('fixed', toyEncoder(1), 8);
  const { out, warnings } = await bundle({ ...fixed, keep: 0.9, out: path('fixed.fewfold') });
  expect(warnings.join()).toContain('--fast found no cheaper form');
  expect((await predict({ bundle: out, fast: true, images: [test] })).warnings.join()).toContain(
    'no effect on a bundle',
  );
});

it('a bundle leaves out the layers after the last that is read', async () => {
  const encoders = {
    net: { path: 'any-size.onnx', preprocess: { resize: [16, 16] }, output: 'stage1', pool: 'mean' },
  };
  const early = { ...options, config: write(path('early.json'), { version: 1, encoders }), fast: false };
  const { out } = await bundle({ ...early, keep: 0.9, out: path('early.fewfold') });
  const [{ graph }] = (await readBundle(out)).models;
  expect(decodeModel(graph).graph.node.map(({ opType }) => opType)).toEqual(['Conv', 'Relu']);
  const [direct, shipped] = [
    await predict({ ...early, images: [test] }),
    await predict({ bundle: out, images: [test] }),
  ];
  expect(shipped.predictions).toEqual(direct.predictions);
});
