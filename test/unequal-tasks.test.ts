import { readFileSync } from 'node:fs';
import { compare, markdownTable } from 'fewfold';
import { expect, it } from 'vitest';
import { pluginOf, recorder, scorersOf, toyProject } from './support/toy.js';

const toy = await toyProject();
const protocol = { ...toy.options, protocol: 'meta-dataset', episodes: 40 };
const [episodesFile, reporter] = [toy.path('unequal.json'), recorder()];
const drawn = await compare({ ...protocol, saveEpisodes: episodesFile, reporter });
const fitsOf = ({ labels }) => labels().filter((label) => label === 'protonet: validation episodes').length;
const isFused = ({ fusion }) => fusion === 'calibrated';
const nearly = (rows) =>
  JSON.parse(JSON.stringify(rows), (_, value) =>
    typeof value === 'number' ? expect.closeTo(value, 9) : value,
  );

it('--protocol meta-dataset gives one pooled run from one fit, which --seed does not change', async () => {
  expect(drawn.runs).toMatchObject([
    { episodes: 40, shapes: { way: [5, 10] }, fittedFor: { way: 5, shot: 5 } },
  ]);
  expect(drawn.summary.filter(({ way, shot }) => way !== null || shot !== null)).toEqual([]);
  expect(fitsOf(reporter)).toBe(1);
  const again = recorder();
  const other = await compare({ ...protocol, seed: 1, reporter: again });
  expect([fitsOf(again), other.summary[0].accuracy === drawn.summary[0].accuracy]).toEqual([0, false]);
});

it('a file of many shapes gives a run for each, and the pooled figure, from one fit', async () => {
  const [own, report] = [recorder(), toy.path('many.html')];
  const result = await compare({
    ...toy.options,
    cacheDir: toy.path('new'),
    episodesFile,
    reporter: own,
    report,
  });
  const { runs, summary } = result;
  expect([runs.length > 8, fitsOf(own)]).toEqual([true, 1]);
  expect(summary.filter(({ way }) => way === null)).toEqual(nearly(drawn.summary));
  const total = runs.reduce((sum, run) => sum + run.episodes * run.ensembles.find(isFused).accuracy, 0);
  expect(total / 40).toBeCloseTo(drawn.summary.find(isFused).accuracy, 9);
  for (const text of [markdownTable(result), toy.run('compare', '--episodes-file', episodesFile).stdout]) {
    expect(text).toMatch(/5-10-way 1-10-shot, pooled/);
    expect(text).not.toContain('± 100.00');
  }
  expect(readFileSync(report, 'utf8').match(/class="verdict"/g)).toHaveLength(1);
});

it('a file of a few shapes keeps its runs, and pools what ran on all of them', async () => {
  const plugin = pluginOf(
    { oneShot: async (context) => ({ ...(await context.scorer('protonet')), traits: { shot: 1 } }) },
    'baseline',
  );
  const options = { ...toy.amended({ scorers: scorersOf(plugin) }), plugins: [plugin] };
  const file = toy.path('two.json');
  const direct = await compare({ ...options, shot: [1, 5], episodes: 20, saveEpisodes: file });
  const { runs, pooled, warnings } = await compare({ ...options, episodesFile: file });
  expect([runs, direct.pooled]).toEqual([direct.runs, undefined]);
  const [one, five] = runs.map(({ ensembles }) => ensembles.find(isFused));
  expect(pooled.ensembles.filter(isFused)).toMatchObject([
    { baseline: 'protonet', gain: expect.closeTo((one.gain + five.gain) / 2, 9) },
  ]);
  expect(warnings.join()).toContain('leaves out what did not run on every shape: oneShot');
});

it('skips a scorer that needs equal shots, and says why', async () => {
  const plugin = pluginOf(
    { equal: async (context) => ({ ...(await context.scorer('protonet')), traits: { equalShots: true } }) },
    'baseline',
  );
  const options = { ...toy.amended({ scorers: scorersOf(plugin) }), plugins: [plugin], with: [] };
  const [{ skipped }] = (await compare({ ...protocol, ...options })).runs;
  expect(skipped).toEqual([{ name: 'equal', reason: expect.stringContaining('same number of support') }]);
});

it.each([
  [{ shot: 5 }, '--protocol fixes the task, so --shot'],
  [{ protocol: 'metadataset' }, 'Did you mean "meta-dataset"'],
  [{ maxPerClass: 1 }, '--max-per-class 1 leaves too few images'],
  [{ episodesFile, episodes: undefined }, 'so --protocol cannot'],
])('refuses %j', async (options, message) => {
  await expect(compare({ ...protocol, ...options })).rejects.toThrow(message);
});
