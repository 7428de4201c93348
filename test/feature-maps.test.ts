import { join } from 'node:path';
import { compare } from 'fewfold';
import { expect, it } from 'vitest';
import { ROOT } from './support/shared.js';
import { toyProject } from './support/toy.js';

const toy = await toyProject();
const conv4 = { path: join(ROOT, 'examples/glyphs/conv4-encoder.onnx'), preprocess: { invert: true } };
const quick = { query: 3, episodes: 10, validationEpisodes: 10, maxPerClass: 4, fusion: 'calibrated' };
const glyphs = (encoders, scorers) =>
  toy.amended({
    plugins: [join(ROOT, 'examples/dn4/dn4.mjs')],
    data: join(ROOT, 'examples/glyphs/glyphs.zip'),
    encoders: { conv4, ...encoders },
    scorers: { protonet: { type: 'protonet', encoder: 'conv4' }, ...scorers },
  });

it("the DN4 example matches the baseline's own feature map, which counts as one encoder", async () => {
  const { runs, warnings } = await compare({ ...glyphs(), ...quick, with: 'dn4:conv4' });
  expect(runs[0].scorers['dn4:conv4'].accuracy).toBeGreaterThan(0.5);
  expect(runs[0].ensembles).toMatchObject([{ passes: 1, credit: { encoder: 0 } }]);
  expect(warnings).toEqual([]);
});

it('a second entry for the same graph gets neither a pass nor credit as an encoder', async () => {
  const map = { ...conv4, output: '/module/module.1/module.1.2/Relu_output_0' };
  const { runs } = await compare({ ...glyphs({ map }), ...quick, with: 'protonet:map' });
  expect(runs[0].ensembles).toMatchObject([{ passes: 1, credit: { encoder: 0 } }]);
});

it('the DN4 example says so where an encoder has no map', async () => {
  await expect(compare({ ...glyphs(), ...quick, with: 'dn4:a' })).rejects.toThrow('has no feature map');
});
