import {
  createRandom,
  ensembleOf,
  type Lineup,
  matrix,
  meanFusion,
  runComparison,
  type ScoringModel,
  sampleEpisodes,
  silentReporter,
} from '@fewfold/core';
import { imageFromRaster } from '@fewfold/datasets';
import { expect, it } from 'vitest';
import { studiesOf } from './evidence/study.js';
import { renderReport } from './index.js';

it('a report on three baselines, 400 classes and images that do not compress stays under 5 MB', async () => {
  const random = createRandom(0, 'test');
  const noise = Uint8Array.from({ length: 48 * 48 * 3 + 2400 }, () => random.int(256));
  const split = Array.from({ length: 400 }, (_, c) => ({
    name: `A_long_alphabet_(of_some_kind)/character${c}`,
    images: Array.from({ length: 6 }, (_, i) =>
      imageFromRaster({
        width: 48,
        height: 48,
        channels: 3,
        data: noise.subarray(6 * c + i).subarray(0, 48 * 48 * 3),
      }),
    ),
  }));
  const model: ScoringModel = {
    scoreKind: 'logits',
    adapt: async ({ way }) => ({ score: async ({ length }) => matrix(length, way, () => random.normal()) }),
  };
  const baselines = ['a', 'b', 'c'];
  const fused = ensembleOf([model, model], { name: 'mean', parameters: [] }, meanFusion);
  const lineup: Lineup = {
    scorers: [...baselines, 'plug'].map((name) => ({
      name,
      model,
      role: name === 'plug' ? 'plugin' : 'baseline',
    })),
    ensembles: baselines.map((baseline) => ({ baseline, with: ['plug'], model: fused, isControl: false })),
  };
  const shape = { way: 20, shot: 5, query: 1 };
  const episodes = [...sampleEpisodes(split, shape, 200, random)];
  const studies = studiesOf(lineup, 0);
  const observers = studies.map((study) => study.add.bind(study));
  const measured = await runComparison(lineup, episodes, {
    ...silentReporter,
    count: 200,
    random,
    observers,
  });
  const runs = [{ ...shape, ...measured, skipped: [] }];
  const page = await renderReport(
    {
      comparison: { version: 1, runs, seed: 0, fitSeed: 0, warnings: [] },
      runs: [{ studies, episodes }],
      encoders: [],
      provenance: { command: '', dataset: '', config: {}, hashes: new Map(), versions: {} },
    },
    silentReporter,
  );
  expect(page).toContain('All 400 classes');
  expect(Buffer.byteLength(page)).toBeLessThan(5e6);
  expect(page.match(/base64,[^)]*/g)?.join('').length).toBeLessThan(2.5e6);
});
