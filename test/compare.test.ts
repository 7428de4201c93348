import { cpSync, readFileSync } from 'node:fs';
import { compare, score } from 'fewfold';
import { beforeEach, describe, expect, it } from 'vitest';
import { scratch } from './support/scratch.js';
import {
  classes,
  pluginOf,
  recorder,
  scorersOf,
  TOY_CONFIG,
  toyEncoder,
  toyProject,
  write,
  writeClasses,
} from './support/toy.js';

const toy = await toyProject();
const quick = { ...toy.options, episodes: 100 };

describe('repeatability', () => {
  it('gives the same JSON with 1 and 2 threads, and with a cold, a half-filled and a warm cache', async () => {
    const [cold, half] = [scratch(), scratch()];
    const expected = await compare({ ...quick, cacheDir: cold, threads: 1 });
    expect(await compare({ ...quick, cacheDir: cold, threads: 2 })).toEqual(expected);
    expect(await compare({ ...quick, cacheDir: scratch(), threads: 2 })).toEqual(expected);
    await compare({ ...quick, cacheDir: half, with: [], episodes: 1, seed: 9 });
    expect(await compare({ ...quick, cacheDir: half })).toEqual(expected);
  });

  it('adding a scorer changes no other figure', async () => {
    const alone = await compare({ ...quick, with: [] });
    expect((await compare(quick)).runs[0].scorers.protonet).toEqual(alone.runs[0].scorers.protonet);
  });

  it('another seed refits nothing, and embeds only images that it has not seen', async () => {
    const [options, reporter] = [{ ...toy.options, cacheDir: scratch(), episodes: 1 }, recorder()];
    const first = await compare(options);
    const second = await compare({ ...options, seed: 1, reporter });
    expect(second.runs[0].scorers).not.toEqual(first.runs[0].scorers);
    expect(new Set(reporter.labels())).toEqual(
      new Set(['embedding with a', 'embedding with b', 'test episodes']),
    );
    expect(reporter.work[0].total).toBeLessThan(80);
  });

  it('saved episodes give the same figures, one run per shot', async () => {
    const episodesFile = toy.path('episodes.json');
    const drawn = await compare({ ...toy.options, episodes: 20, shot: [1, 3], saveEpisodes: episodesFile });
    expect(drawn.runs.map(({ shot }) => shot)).toEqual([1, 3]);
    expect((await compare({ ...toy.options, episodesFile })).runs).toEqual(drawn.runs);
  });

  it('an ensemble in the configuration is the one that the table measures', async () => {
    const options = toy.amended({
      scorers: { both: { type: 'ensemble', members: ['protonet', 'simforest'] } },
    });
    const [{ scorers, ensembles }] = (await compare({ ...options, episodes: 50 })).runs;
    expect(scorers.both).toMatchObject({
      role: 'ensemble',
      fusion: 'calibrated',
      accuracy: ensembles[1].accuracy,
    });
  });
});

describe('the cache', () => {
  let own: Awaited<ReturnType<typeof toyProject>>;
  const workOf = async (options) => {
    const reporter = recorder();
    await compare({ ...options, reporter, episodes: 30 });
    return reporter.labels().join();
  };
  beforeEach(async () => {
    own = await toyProject();
    await workOf(own.options);
  });

  it('misses when the preprocessing changes', async () => {
    const work = await workOf(
      own.amended({ encoders: { a: { path: 'a.onnx', preprocess: { mean: [0.4] } } } }),
    );
    expect(work).toContain('embedding with a');
    expect(work).not.toContain('embedding with b');
  });

  it('refits when an option, the fit seed or a train image changes', async () => {
    const fitting = /simforest: (?!validation)/;
    expect(await workOf(own.options)).toBe('test episodes');
    expect(
      await workOf(own.amended({ scorers: { simforest: { ...TOY_CONFIG.scorers.simforest, trees: 21 } } })),
    ).toMatch(fitting);
    expect(await workOf({ ...own.options, fitSeed: 1 })).toMatch(fitting);
    write(own.path('data/train/train10/100.png'), readFileSync(own.path('data/train/train11/100.png')));
    expect(await workOf(own.options)).toMatch(fitting);
  });

  it("keeps no fusion weights of a third party's scorer, whose code it cannot hash", async () => {
    const weightAt = async (temperature) => {
      const plugin = pluginOf({
        async mine(context) {
          const inner = await context.scorer('centroid:b');
          const adapt = async (support) => {
            const task = await inner.adapt(support);
            const scaled = ({ data, ...shape }) => ({ ...shape, data: data.map((x) => x / temperature) });
            return { score: async (queries) => scaled(await task.score(queries)) };
          };
          return { scoreKind: 'logits', adapt };
        },
      });
      const options = { ...own.amended({ scorers: scorersOf(plugin) }), plugins: [plugin], episodes: 5 };
      return (await compare({ ...options, with: 'mine' })).runs[0].ensembles[1].parameters[1];
    };
    expect((await weightAt(8)) / (await weightAt(1))).toBeCloseTo(8, 2);
  });

  it('misses, and refits, when the model file changes', async () => {
    write(own.path('b.onnx'), toyEncoder(3));
    expect(await workOf(own.options)).toMatch(
      /embedding with b.*simforest: (?!validation).*simforest: validation/,
    );
  });
});

describe('what runs', () => {
  it('with no names lists what it skipped, but a named scorer that cannot run is an error', async () => {
    const options = {
      ...toy.amended({ scorers: { baked: { type: 'matchingnet', encoder: 'a', way: 3 } } }),
      episodes: 5,
    };
    const [run] = (await compare(options)).runs;
    expect(run.skipped).toEqual([{ name: 'baked', reason: 'it runs 3-way tasks only, not 5-way.' }]);
    expect(Object.keys(run.scorers)).toEqual(['protonet', 'simforest', 'centroid:b', 'centroid:a']);
    await expect(compare({ ...options, baseline: 'baked' })).rejects.toThrow('3-way tasks only');
  });

  it('takes the checkpoint that a scorer names for each shot', async () => {
    const scorers = { two: { type: 'protonet', encoder: 'a', byShot: { 2: { encoder: 'b' } } } };
    const options = {
      ...toy.amended({ scorers }),
      baseline: 'two,protonet:a,protonet:b',
      with: [],
      episodes: 20,
    };
    const [one, two] = (await compare({ ...options, shot: [1, 2] })).runs;
    expect(one.scorers.two).toEqual(one.scorers['protonet:a']);
    expect(two.scorers.two).toEqual(two.scorers['protonet:b']);
  });

  it('divides a plain folder of classes, and says how', async () => {
    const data = await writeClasses(scratch(), classes('plain', 25, 16));
    const { runs, warnings } = await compare({ ...quick, data });
    expect(runs[0].classes).toBe(5);
    expect(warnings[0]).toContain('15 train, 5 val and 5 test');
  });

  it('falls back to mean fusion with no val, and says so', async () => {
    const scorers = { both: { type: 'ensemble', members: ['protonet', 'simforest'] } };
    const options = {
      ...toy.amended({ data: { train: 'data/train', test: 'data/test' }, scorers }),
      episodes: 5,
    };
    const { runs, warnings } = await compare(options);
    expect([runs[0].scorers.both.fusion, ...runs[0].ensembles.map(({ fusion }) => fusion)]).toEqual([
      'mean',
      'mean',
    ]);
    expect(warnings.join()).toContain('no val classes');
    await expect(compare({ ...options, fusion: 'calibrated' })).rejects.toThrow('no "val" split');
  });

  it('leaves out calibrated fusion for a baseline whose way val cannot give', async () => {
    const options = toy.amended({ scorers: { baked: { type: 'matchingnet', encoder: 'a', way: 10 } } });
    const { runs, warnings } = await compare({ ...options, way: 10, episodes: 5 });
    expect(runs[0].ensembles.map(({ baseline, fusion }) => `${baseline} ${fusion}`)).toEqual([
      'protonet mean',
      'protonet calibrated',
      'baked mean',
    ]);
    expect(warnings.join()).toContain('"val", which is too small for the episodes of scorer "baked"');
  });

  it('uses a fusion rule of a third party', async () => {
    const plugins = [{ name: 'rules', fusions: { last: { fuse: (members) => members.at(-1).scores } } }];
    const [run] = (await compare({ ...quick, plugins, fusion: 'last' })).runs;
    expect(run.ensembles[0]).toMatchObject({ fusion: 'last', accuracy: run.scorers.simforest.accuracy });
  });

  it('averages an embedding with that of its mirror image for :flip', async () => {
    const episodesFile = toy.path('flip.json');
    await compare({ ...toy.options, with: [], episodes: 1, saveEpisodes: episodesFile });
    const mirror = {
      op: 'Gather',
      inputs: ['images', 'backwards'],
      outputs: ['mirror'],
      attributes: { axis: 3 },
    };
    const backwards = { name: 'backwards', shape: [8], data: Int32Array.of(7, 6, 5, 4, 3, 2, 1, 0) };
    const mean = { op: 'Mean', inputs: ['images', 'mirror'], outputs: ['x'] };
    write(toy.path('both.onnx'), toyEncoder(1, { before: [mirror, mean], initializers: [backwards] }));
    const options = toy.amended({ encoders: { both: { ...TOY_CONFIG.encoders.a, path: 'both.onnx' } } });
    const scoresOf = async (scorer) => (await score({ ...options, scorer, episodesFile })).scores.flat(2);
    expect(await scoresOf('protonet:a:flip')).toEqual(
      (await scoresOf('protonet:both')).map((x) => expect.closeTo(x, 2)),
    );
  });
});

describe('warnings', () => {
  it('tells when a softmax saturates, and only then', async () => {
    const sure = toy.amended({
      scorers: { protonet: { type: 'protonet', encoder: 'a', temperature: 0.01 } },
    });
    expect((await compare({ ...sure, episodes: 20 })).warnings).toEqual([
      expect.stringContaining('"protonet" saturates'),
    ]);
    expect((await compare(quick)).warnings).toEqual([]);
  });

  it('names small classes, identical test images and images shared with train', async () => {
    const data = toy.path('flawed');
    cpSync(toy.path('data'), data, { recursive: true });
    await writeClasses(`${data}/test`, { tiny: 3 });
    cpSync(`${data}/test/test10/100.png`, `${data}/test/test10/copy.png`);
    cpSync(`${data}/test/test11/100.png`, `${data}/train/train10/leak.png`);
    const { warnings } = await compare({ ...quick, data });
    expect(warnings).toEqual([
      expect.stringContaining('tiny (3)'),
      expect.stringMatching(/identical.*copy\.png/),
      expect.stringMatching(/also in train.*leak\.png/),
    ]);
  });

  it('stops at a damaged image unless told to skip it', async () => {
    const data = await writeClasses(toy.path('damaged/test'), classes('c', 5, 17));
    write(`${data}/c10/100.png`, readFileSync(`${data}/c10/100.png`).subarray(0, 90));
    const options = { ...quick, data: toy.path('damaged'), with: [] };
    await expect(compare(options)).rejects.toMatchObject({
      name: 'InputError',
      message: expect.stringContaining('c10/100.png'),
    });
    expect((await compare({ ...options, skipDamaged: true })).warnings).toEqual([
      expect.stringContaining('c10/100.png'),
    ]);
  });
});
