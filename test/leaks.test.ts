import { cpSync } from 'node:fs';
import { compare, evaluate, matrix, score } from 'fewfold';
import { describe, expect, it } from 'vitest';
import { scratch } from './support/scratch.js';
import { classes, pluginOf, scorersOf, toyProject, write, writeClasses } from './support/toy.js';

const toy = await toyProject();
const quick = { ...toy.options, episodes: 100 };

const blind = (value) => () => ({
  scoreKind: 'logits',
  adapt: async (support) => ({
    score: async (queries) =>
      matrix(queries.length, support.way, (row, label) => value({ support, queries, row, label })),
  }),
});

describe('nothing leaks', () => {
  const plugin = pluginOf({
    'by-position': blind(({ queries, support, row, label }) =>
      Number(Math.floor((row * support.way) / queries.length) === label),
    ),
    'by-nearest-id': blind(
      ({ support, queries, row, label }) => -Math.log(Math.abs(support.images[label].id - queries[row].id)),
    ),
  });

  it.each(Object.keys(plugin.scorers))(
    'a scorer that goes %s scores chance and adds nothing',
    async (name) => {
      const options = { ...toy.amended({ scorers: scorersOf(plugin) }), plugins: [plugin] };
      const [run] = (await compare({ ...options, baseline: 'protonet', with: name, episodes: 400 })).runs;
      expect(run.scorers.protonet.accuracy).toBeGreaterThan(0.4);
      expect(Math.abs(run.scorers[name].accuracy - 0.2)).toBeLessThan(0.025);
      for (const { gain } of run.ensembles) expect(gain).toBeLessThan(0.005);
      expect(run.ensembles.find(({ fusion }) => fusion === 'calibrated').gain).toBeGreaterThan(-0.005);
    },
  );

  it('a model fused with itself gains zero, and the verdict says so', async () => {
    const { runs, warnings } = await compare({ ...quick, baseline: 'protonet', with: 'protonet' });
    expect(runs[0].ensembles.map(({ gain, gainCi95 }) => [gain, gainCi95])).toEqual([
      [0, 0],
      [0, 0],
    ]);
    expect(runs[0].verdict).toContain('does not help protonet');
    expect(warnings.join()).toContain('share the encoder "a"');
  });

  it('a scorer cannot ask for the test classes', async () => {
    const plugin = pluginOf({ peek: (context) => context.split('test') });
    const options = { ...toy.amended({ scorers: scorersOf(plugin) }), plugins: [plugin] };
    await expect(compare({ ...options, with: 'peek' })).rejects.toThrow('may read "train" and "val"');
  });

  it('what auto chooses and fits does not depend on the test images', async () => {
    const data = toy.path('other-test');
    for (const split of ['train', 'val'])
      cpSync(toy.path('data', split), `${data}/${split}`, { recursive: true });
    await writeClasses(`${data}/test`, classes('other', 6, 20));
    const choice = async (more) => {
      const [ensemble] = (await compare({ ...quick, cacheDir: scratch(), with: 'auto', ...more })).runs[0]
        .ensembles;
      expect(ensemble).toMatchObject({ auto: true, fusion: 'calibrated' });
      expect(ensemble.gain).toBeGreaterThan(0.03);
      return [ensemble.with, ensemble.parameters];
    };
    const [members, weights] = await choice({});
    expect(await choice({ data, seed: 5 })).toEqual([members, weights]);
    // The toy patterns are not symmetric, so mirror images only blur them.
    expect(members.join()).not.toContain('flip');
  });
});

describe('in a dataset with no splits, nothing is fitted on', async () => {
  const sizes = classes('c', 25, 6);
  const data = await writeClasses(scratch(), sizes);
  const tested = Object.keys(sizes).slice(0, 12);
  /** The classes that a plug-in is given to learn from, while `run` runs it. */
  const learntDuring = async (run) => {
    const learnt = [];
    const plugin = pluginOf({
      async spy(context) {
        for (const split of ['train', 'val']) learnt.push(...((await context.split(split)) ?? []));
        return blind(() => 0)();
      },
    });
    await run({ ...toy.amended({ scorers: scorersOf(plugin) }), data, plugins: [plugin] });
    expect(learnt.length).toBeGreaterThan(5);
    return learnt.map(({ name }) => name).filter((name) => tested.includes(name));
  };

  it('the classes of frozen episodes', async () => {
    const [Support, Query] = [100, 101].map((image) => tested.map((name) => [`${name}/${image}.png`]));
    const episodesFile = write(toy.path('tested.json'), [{ Support, Query }]);
    expect(await learntDuring((options) => score({ ...options, episodesFile, scorer: 'spy' }))).toEqual([]);
    expect(await learntDuring((options) => compare({ ...options, episodesFile, with: 'spy' }))).toEqual([]);
  });

  it('the images that evaluate holds out', async () => {
    const support = await writeClasses(scratch(), Object.fromEntries(tested.map((name) => [name, 3])));
    expect(await learntDuring((options) => evaluate({ ...options, support, scorer: 'spy' }))).toEqual([]);
  });
});

describe('frozen episodes', () => {
  const images = (number, ...names) => names.map((name) => [`test/test${name}/${number}.png`]);
  const run = (episode) => compare({ ...toy.options, episodesFile: write(toy.path('odd.json'), [episode]) });

  it('are warned of when a support image is also a query', async () => {
    const { warnings } = await run({ Support: images(100, 10, 11), Query: images(100, 10, 11) });
    expect(warnings).toContainEqual(expect.stringContaining('episode 1 an image is both support and query'));
  });

  it('are refused with one class', async () => {
    await expect(run({ Support: images(100, 10), Query: images(101, 10) })).rejects.toThrow('has one class');
  });

  it('get real fusion weights when most classes have no query', async () => {
    const { runs } = await run({ Support: images(100, 10, 11, 12), Query: [...images(101, 10), [], []] });
    for (const weight of runs[0].ensembles[1].parameters) expect(weight).toBeGreaterThan(0);
  });
});
