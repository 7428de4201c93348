// Pair classifiers alone on CIFAR-FS: the SimForest paper's table, or the steps to the tuned variant. Prints Markdown.
// Usage: FEWFOLD_SHARED=FOLDER npm run bench:classifiers -- [paper | tuning] [--episodes 500] [--threads 1]
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { compare } from '@fewfold/app';
import {
  createRandom,
  entryOf,
  flatten,
  InputError,
  type ScorerContext,
  type ScorerType,
  sampleEpisodes,
  silentReporter,
  unknownName,
} from '@fewfold/core';
import { openDataset, writeEpisodes } from '@fewfold/datasets';
import { TABLES } from './harness/classifier-tables.js';
import { countOf, hardware, runMain, shared, withBench } from './harness/environment.js';
import { markdownTable } from './harness/table.js';

await runMain(async () => {
  const {
    positionals: [tableName = 'paper'],
    values,
  } = parseArgs({
    allowPositionals: true,
    options: { episodes: { type: 'string', default: '500' }, threads: { type: 'string', default: '1' } },
  });
  const [episodes, threads] = [countOf('episodes', values.episodes), countOf('threads', values.threads)];
  const table = entryOf(TABLES, tableName);
  if (!table) throw new InputError(unknownName('table', tableName, Object.keys(TABLES)));
  const { encoder, split } = table;
  const entries = table.rows.map(([title, type, options], i) => ({
    title,
    name: `timed${i}`,
    ...withStopwatch(type, options),
  }));
  const { runs } = await withBench(threads, async ({ scratch }) =>
    compare({
      config: shared('models/cifar-fs/adapters.json'),
      plugins: [
        { name: 'timed', scorers: Object.fromEntries(entries.map(({ name, type }) => [name, type])) },
      ],
      baseline: `centroid:${encoder}`,
      with: entries.map(({ name }) => `${name}:${encoder}`),
      fusion: 'mean',
      episodesFile: await drawEpisodes(join(scratch, 'episodes.json'), split, episodes),
      threads,
    }),
  );
  const accuracies = (name: string) =>
    runs.map(({ scorers }) => (100 * scorers[`${name}:${encoder}`].accuracy).toFixed(1));
  const rows = entries.map(({ title, name, seconds }) => [
    title,
    ...accuracies(name),
    (seconds() / entries[0].seconds()).toFixed(1),
  ]);
  rows.push(['`centroid`, the control', ...accuracies('centroid'), '']);
  console.log(markdownTable(['Classifier', '1-shot', '5-shot', 'Training, first row = 1'], rows));
  const widest = Math.max(
    ...runs.flatMap(({ scorers }) => Object.values(scorers).map(({ ci95 }) => ci95 ?? 0)),
  );
  console.log(
    `\n${encoder}, ${episodes} 5-way ${split} episodes, 95% intervals up to ±${(100 * widest).toFixed(1)}. ` +
      `Threads: ${threads}. ${hardware()}.`,
  );
});

async function drawEpisodes(path: string, split: 'val' | 'test', count: number): Promise<string> {
  const classes = (await openDataset(shared('data/cifar-fs.zip'), silentReporter))[split] ?? [];
  const draw = (shot: number) =>
    sampleEpisodes(classes, { way: 5, shot, query: 15 }, count, createRandom(0, `${split} episodes`));
  writeEpisodes(path, [...draw(1), ...draw(5)]);
  return path;
}

/** The type with the options fixed. It fits once, past the cache; the time covers pairs, features and classifier. */
function withStopwatch(type: ScorerType, changes?: object): { type: ScorerType; seconds(): number } {
  let fit: { seconds: number; result: Uint8Array } | undefined;
  const create = (options: { encoder: string }, context: ScorerContext) => {
    const fitted: ScorerContext['fitted'] = async (_key, work) => {
      const train = (await context.split('train')) ?? [];
      await (await context.encoder(options.encoder)).borrow(flatten(train.map(({ images }) => images)));
      fit ??= await cpuTimed(work);
      return fit.result;
    };
    return type.create({ ...options, ...changes }, { ...context, fitted });
  };
  return { type: { ...type, create }, seconds: () => fit?.seconds ?? Number.NaN };
}

async function cpuTimed<T>(work: () => Promise<T>): Promise<{ seconds: number; result: T }> {
  const start = process.cpuUsage();
  const result = await work();
  const { user, system } = process.cpuUsage(start);
  return { seconds: (user + system) / 1e6, result };
}
