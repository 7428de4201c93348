import { readFileSync } from 'node:fs';
import { compare, markdownTable, predict } from 'fewfold';
import { expect, it } from 'vitest';
import { pluginOf, scorersOf, toyProject, writeClasses } from './support/toy.js';

const toy = await toyProject();
const quick = { ...toy.options, episodes: 60, query: 5, fusion: 'calibrated' };

it('shares out the queries of test and validation episodes alike, and keeps the support balanced', async () => {
  let validation = [];
  const plugin = pluginOf({
    async spy(context) {
      validation = await context.validation();
      return context.scorer('centroid:b');
    },
  });
  const saveEpisodes = toy.path('episodes.json');
  const options = {
    ...quick,
    ...toy.amended({ scorers: scorersOf(plugin) }),
    plugins: [plugin],
    saveEpisodes,
  };
  const { runs } = await compare({ ...options, with: 'spy', dirichlet: 2 });
  const tested = JSON.parse(readFileSync(saveEpisodes, 'utf8')).episodes.map(({ Support, Query }) => ({
    support: Support,
    queries: Query,
  }));
  for (const episodes of [tested, validation]) {
    const counts = episodes.map(({ queries }) => queries.map(({ length }) => length));
    expect(new Set(counts.map((each) => each.reduce((a, b) => a + b)))).toEqual(new Set([25]));
    expect(counts.flat()).toEqual(expect.arrayContaining([0, 12]));
    expect(new Set(episodes.flatMap(({ support }) => support.map(({ length }) => length)))).toEqual(
      new Set([1]),
    );
  }
  expect(runs[0].dirichlet).toBe(2);
});

it("gives a transductive scorer's unbalanced figure beside its balanced one, and no other scorer's", async () => {
  const options = { ...quick, with: 'soft-kmeans:b' };
  const result = await compare(options);
  const [[balanced], [unbalanced]] = [result.runs, (await compare({ ...options, dirichlet: 2 })).runs];
  const { accuracy, ci95 } = unbalanced.scorers['soft-kmeans:b'];
  expect(balanced.scorers['soft-kmeans:b']).toMatchObject({
    transductive: true,
    unbalanced: { dirichlet: 2, accuracy, ci95 },
  });
  expect(balanced.ensembles[0].unbalanced.accuracy).toBeLessThan(balanced.ensembles[0].accuracy);
  expect([balanced.scorers.protonet.unbalanced, unbalanced.scorers['soft-kmeans:b'].unbalanced]).toEqual([
    undefined,
    undefined,
  ]);
  expect(markdownTable(result)).toMatch(/Unbalanced, 5-way.*soft-kmeans:b \(transductive\)/s);
});

it('lets self and auto look at the batch only when asked', async () => {
  const options = { ...quick, ...toy.amended({ scorers: { means: { type: 'soft-kmeans', encoder: 'b' } } }) };
  const run = async (more) => (await compare({ ...options, ...more })).runs[0];
  const [plain, refined, auto] = [
    await run({ with: 'self' }),
    await run({ with: 'self', transductive: true }),
    await run({ with: 'auto' }),
  ];
  expect([plain, refined, auto].map(({ ensembles }) => ensembles[0].transductive)).toEqual([
    undefined,
    true,
    undefined,
  ]);
  expect(refined.ensembles[0].gain).toBeGreaterThan(plain.ensembles[0].gain);
  expect(auto.skipped).toEqual([{ name: 'means', reason: expect.stringContaining('--transductive') }]);
  expect((await run({ with: 'auto', transductive: true })).ensembles[0].transductive).toBe(true);
});

it('chooses free settings on val, and leaves given ones alone', async () => {
  const scorers = { tuned: { type: 'soft-kmeans', encoder: 'a', tune: true, rounds: 2 } };
  const [run] = (
    await compare({ ...toy.amended({ scorers }), episodes: 5, query: 5, baseline: 'tuned', with: [] })
  ).runs;
  expect(run.scorers.tuned.choices).toEqual([expect.stringMatching(/^It takes "scale" \d+\.$/)]);
});

it('labels a folder together, and warns where its images are too few for that to help', async () => {
  const support = await writeClasses(toy.path('support'), { cat: 2, dog: 2 });
  const labelled = async (sizes, name) => {
    const images = [await writeClasses(toy.path(name), sizes, 40, 200)];
    const { predictions, warnings } = await predict({ ...toy.options, scorer: 'bdcspn:a', support, images });
    return { predictions, isWarned: warnings.some((warning) => warning.includes('too few')) };
  };
  const [few, enough] = [
    await labelled({ cat: 5, dog: 4 }, 'few'),
    await labelled({ cat: 5, dog: 5 }, 'enough'),
  ];
  expect([few.isWarned, enough.isWarned]).toEqual([true, false]);
  expect(enough.predictions.map(({ label }) => label)).toEqual(
    ['cat', 'dog'].flatMap((name) => Array(5).fill(name)),
  );
  expect(few.predictions[0].probabilities).not.toEqual(enough.predictions[0].probabilities);
});
