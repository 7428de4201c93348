// The SimForest paper's classifier table, on CIFAR-FS with `resnet18`. Prints Markdown.
// Usage: FEWFOLD_SHARED=FOLDER npm run bench:classifiers -- [--episodes 2000] [--threads 1]
import { parseArgs } from 'node:util';
import { compare } from '@fewfold/api';
import { flatten, type ScorerContext, type ScorerType } from '@fewfold/core';
import { gbrffPlugin } from '@fewfold/gbrff';
import { simforestPlugin } from '@fewfold/simforest';
import { countOf, hardware, runMain, shared } from './harness/environment.js';
import { timed } from './harness/row.js';
import { duration, markdownTable } from './harness/table.js';

const ENCODER = 'resnet18';
const { simforest, gbrff } = { ...simforestPlugin.scorers, ...gbrffPlugin.scorers };

const CLASSIFIERS: readonly [title: string, type: ScorerType, options?: object][] = [
  ['`random-forest`', simforest],
  ['`random-forest`, `float16`', simforest, { precision: 'float16' }],
  ['`extra-trees`', simforest, { classifier: 'extra-trees' }],
  ['`adaboost`', simforest, { classifier: 'adaboost' }],
  ['`mlp`', simforest, { classifier: 'mlp' }],
  ['`mlp`, `concatenation`', simforest, { classifier: 'mlp', features: 'concatenation' }],
  [
    '`ml-random-forest`, 500 pairs, 100 trees',
    simforest,
    { classifier: 'ml-random-forest', pairs: 500, trees: 100 },
  ],
  ['`gbrff`', gbrff],
  ['`simforest:tuned`', simforest, simforest.variants?.tuned],
  ['`gbrff:tuned`', gbrff, gbrff.variants?.tuned],
];

await runMain(async () => {
  const { values } = parseArgs({
    options: { episodes: { type: 'string', default: '2000' }, threads: { type: 'string', default: '1' } },
  });
  const [episodes, threads] = [countOf('episodes', values.episodes), countOf('threads', values.threads)];
  const entries = CLASSIFIERS.map(([title, type, options], i) => ({
    title,
    name: `timed${i}`,
    ...withStopwatch(type, options),
  }));
  const { runs } = await compare({
    config: shared('models/cifar-fs/adapters.json'),
    plugins: [{ name: 'timed', scorers: Object.fromEntries(entries.map(({ name, type }) => [name, type])) }],
    baseline: `centroid:${ENCODER}`,
    with: entries.map(({ name }) => `${name}:${ENCODER}`),
    fusion: 'mean',
    shot: [1, 5],
    episodes,
    threads,
  });
  const accuracies = (name: string) =>
    runs.map(({ scorers }) => {
      const { accuracy, ci95 } = scorers[`${name}:${ENCODER}`];
      return `${(100 * accuracy).toFixed(1)} ± ${(100 * (ci95 ?? 0)).toFixed(1)}`;
    });
  const rows = entries.map(({ title, name, seconds }) => [title, ...accuracies(name), duration(seconds())]);
  rows.push(['`centroid`, the control', ...accuracies('centroid'), '']);
  console.log(markdownTable(['Classifier', '1-shot', '5-shot', 'Training'], rows));
  console.log(`\n5-way test episodes: ${episodes}. Threads: ${threads}. ${hardware()}.`);
});

/** The type with the options fixed. It fits once, past the cache; the time covers pairs, features and classifier. */
function withStopwatch(type: ScorerType, changes?: object): { type: ScorerType; seconds(): number } {
  let fit: { seconds: number; result: Uint8Array } | undefined;
  const create = (options: object, context: ScorerContext) => {
    const fitted: ScorerContext['fitted'] = async (_key, work) => {
      const train = (await context.split('train')) ?? [];
      await (await context.encoder(ENCODER)).borrow(flatten(train.map(({ images }) => images)));
      fit ??= await timed(work);
      return fit.result;
    };
    return type.create({ ...options, ...changes }, { ...context, fitted });
  };
  return { type: { ...type, create }, seconds: () => fit?.seconds ?? Number.NaN };
}
