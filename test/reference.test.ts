// Real models on real data, against scores and figures that PyTorch and scikit-learn gave.
import { readFileSync } from 'node:fs';
import { compare, score } from 'fewfold';
import { describe, expect, it } from 'vitest';
import { scratch } from './support/scratch.js';
import { SHARED, shared } from './support/shared.js';

const cacheDir = process.env.FEWFOLD_CACHE_DIR ?? scratch();
const optionsOf = (dataset) => ({ config: shared('models', dataset, 'adapters.json'), cacheDir });

describe.skipIf(!SHARED)('with the reference data', () => {
  it.each(['cifar-fs', 'omniglot'])('score matches every expected score of %s', async (dataset) => {
    const all = JSON.parse(readFileSync(shared('models', dataset, 'expected-scores.json'), 'utf8'));
    expect(Object.keys(all)).toHaveLength(5);
    for (const [scorer, scores] of Object.entries(all)) {
      const episodesFile = shared('models', dataset, 'episodes.json');
      const [found, expected] = [
        (await score({ ...optionsOf(dataset), scorer, episodesFile })).scores.flat(2),
        scores.flat(2),
      ];
      const misses = expected.filter(
        (value, i) => !(Math.abs(found[i] - value) <= 0.002 + 0.002 * Math.abs(value)),
      );
      expect([scorer, found.length, misses]).toEqual([scorer, expected.length, []]);
    }
  });

  it("the authors' RelationNet reaches 98.5% on Omniglot", async () => {
    const { runs } = await compare({
      ...optionsOf('omniglot'),
      baseline: 'relationnet-1shot',
      with: [],
      episodes: 150,
    });
    expect(runs[0].scorers['relationnet-1shot'].accuracy).toBeGreaterThanOrEqual(0.985);
  });

  it('a graph with a baked-in task refuses any other', async () => {
    const other = compare({ ...optionsOf('cifar-fs'), baseline: 'feat-whole', with: [], way: 3, shot: 4 });
    await expect(other).rejects.toThrow('scorer "feat-whole": it runs 4-way tasks only, not 3-way.');
  });

  // Accuracies of the baseline, SimForest and the control; gains of mean, calibrated, and calibrated with the control.
  it.each([
    [
      'cifar-fs',
      'protonet',
      'simforest-resnet6',
      { shot: 1, episodes: 2000 },
      [56.4, 60.5, 66.0],
      [2.6, 6.3, 10.3],
    ],
    [
      'cifar-fs',
      'protonet',
      'simforest-resnet6',
      { shot: 5, episodes: 2000 },
      [73.4, 78.0, 80.7],
      [3.2, 5.8, 8.0],
    ],
    ['omniglot', 'protonet', 'simforest', { way: 20, query: 5 }, [92.9, 92.7, 93.6], [0.8, 2.0, 2.3]],
    ['omniglot', 'matchingnet', 'simforest', { way: 20, query: 5 }, [89.3, 92.7, 93.6], [2.0, 4.7, 5.2]],
  ])(
    'on %s, %s with %s at %j agrees with the reference figures',
    async (dataset, baseline, plugin, task, accuracies, gains) => {
      const [run] = (await compare({ ...optionsOf(dataset), baseline, with: plugin, ...task })).runs;
      const offBy = (found, expected) =>
        Math.max(...found.map((value, i) => Math.abs(100 * value - expected[i])));
      const control = dataset === 'omniglot' ? 'centroid:pretrained' : 'centroid:resnet6';
      expect(
        offBy(
          [baseline, plugin, control].map((name) => run.scorers[name].accuracy),
          accuracies,
        ),
      ).toBeLessThanOrEqual(1.5);
      expect(
        offBy(
          [...run.ensembles, run.controlEnsembles[1]].map(({ gain }) => gain),
          gains,
        ),
      ).toBeLessThanOrEqual(0.6);
    },
  );
});
