// Types protect a caller in TypeScript. In JavaScript, `shots: 5` would quietly give a 1-shot figure.
import { InputError, unknownName } from '@fewfold/core';
import type * as Api from './index.js';

type KeysOf<Union> = Union extends unknown ? keyof Union : never;
type Option = KeysOf<
  | Api.AddOptions
  | Api.BundleOptions
  | Api.CacheOptions
  | Api.CheckOptions
  | Api.CompareOptions
  | Api.EmbedOptions
  | Api.EvaluateOptions
  | Api.ExplainOptions
  | Api.InitOptions
  | Api.PredictOptions
  | Api.PretrainOptions
  | Api.ScoreOptions
  | Api.TabularOptions
>;

/** One table for all commands, so that one object of options can be passed to several. */
// biome-ignore format: a table
const KINDS = {
  string: [
    'baseline', 'bundle', 'cacheDir', 'config', 'data', 'decimal', 'device', 'distance', 'encoder', 'episodesFile',
    'fusion', 'head', 'ignore', 'label', 'latex', 'markdown', 'method', 'model', 'name', 'order', 'out', 'output',
    'perQuery', 'pool', 'preset', 'preview', 'recipe', 'report', 'revision', 'saveEpisodes', 'scoreKind', 'scorer',
    'shard', 'support', 'type', 'variant', 'with',
  ],
  number: [
    'beta', 'cost', 'episodes', 'epochs', 'fitSeed', 'folds', 'frequencies', 'gamma', 'lambda', 'maxPerClass',
    'minGain', 'query', 'reject', 'rounds', 'samples', 'seed', 'shot', 'size', 'splits', 'temperature', 'threads',
    'totalQueries', 'tuneRows', 'way',
  ],
  boolean: ['clear', 'flip', 'force', 'reject', 'skipDamaged', 'tune'],
  list: ['baseline', 'encoder', 'fusion', 'ignore', 'images', 'method', 'pluginModules', 'plugins', 'scorer', 'shot', 'with'],
  object: ['options', 'preprocess', 'reporter'],
  function: ['onEpoch', 'onPlan'],
} as const satisfies Record<string, readonly Option[]>;

// Stops compiling when an option is missing from the table.
({}) satisfies Record<Exclude<Option, (typeof KINDS)[keyof typeof KINDS][number]>, never>;

/** Refuses an option that no command has, a value of the wrong kind, and the lack of a `required` one. */
export function checkOptions<Options extends object>(
  options: Options,
  ...required: (keyof Options & string)[]
): void {
  const table: [string, readonly string[]][] = Object.entries(KINDS);
  if (kindOf(options) !== 'object') throw new InputError('give the options as one object.');
  for (const [key, value] of Object.entries(options)) {
    const kinds = table.filter(([, keys]) => keys.includes(key)).map(([kind]) => kind);
    if (kinds.length === 0) {
      throw new InputError(unknownName('option', key, [...new Set(table.flatMap(([, keys]) => keys))]));
    }
    if (value !== undefined && !kinds.includes(kindOf(value)))
      throw new InputError(
        `the option "${key}" must be of type ${kinds.join(' or ')}, not ${kindOf(value)}.`,
      );
  }
  const missing = required.find((key) => options[key] === undefined);
  if (missing) throw new InputError(`the option "${missing}" is missing.`);
}

function kindOf(value: unknown): string {
  if (value === null) return 'null';
  return Array.isArray(value) ? 'list' : typeof value;
}
