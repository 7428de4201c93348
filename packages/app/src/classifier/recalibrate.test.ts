import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratch } from '../../../../test/support/scratch.js';
import { centred, network, photos } from '../../../../test/support/squares.js';
import { write } from '../../../../test/support/toy.js';
import { bundle, evaluate, loadBundle } from '../../dist/index.js';

it('leaves an unchanged bundle as it was, also where its scorer reads inner layers', async () => {
  const folder = scratch();
  const path = (name) => join(folder, name);
  write(path('net.onnx'), network('stage'));
  const encoders = { net: { path: 'net.onnx', preprocess: { mean: [0.5] } } };
  const options = {
    config: write(path('adapters.json'), { version: 1, encoders }),
    cacheDir: path('cache'),
    support: await photos(path('photos'), 12, centred),
    scorer: 'self:net',
  };
  const { out, calibration } = await bundle({ ...options, keep: 0.9, out: path('self.fewfold') });
  const classifier = await loadBundle(out);
  await classifier.recalibrate();
  expect(classifier.calibration).toEqual(calibration);

  const test = await photos(path('new'), 2, centred, 50);
  expect((await evaluate({ bundle: out, test })).groups).toBe((await evaluate({ ...options, test })).groups);
});
