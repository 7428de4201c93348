// Types protect a caller in TypeScript. In JavaScript, `shots: 5` would quietly give a 1-shot figure.
import { faultIn, InputError, type Reporter, unknownName } from '@fewfold/core';
import { collecting, type Warnings } from './reporter.js';

/** The first release let every function take all of these, so that one object could serve several. */
const TAKEN_BY_ALL =
  `baseline beta bundle cacheDir clear config cost data decimal device distance encoder episodes
  episodesFile epochs fitSeed flip folds force frequencies fusion gamma head ignore images label lambda latex markdown
  maxPerClass method minGain model name onEpoch onPlan options order out output perQuery pluginModules plugins pool
  preprocess preset preview query recipe reject report reporter revision rounds samples saveEpisodes scoreKind scorer
  seed shard shot size skipDamaged splits support temperature threads totalQueries tune tuneRows type variant way
  with`.split(/\s+/);

/**
 * Makes a command's first step. `schemas` has the rule of each option, or null for one that its type allows
 * and that has no effect. The step returns the options with a reporter that collects warnings.
 */
export function optionsChecker<Options extends { readonly reporter?: Reporter }>(
  command: string,
  schemas: Record<keyof Options, object | null>,
  required: readonly (keyof Options & string)[] = [],
): (options: Options) => Options & { readonly reporter: Warnings } {
  const own = Object.entries(schemas).filter(([, schema]) => schema);
  const known = own.map(([name]) => name);
  const idle = TAKEN_BY_ALL.filter((key) => !known.includes(key));
  const properties = Object.fromEntries([...own, ...idle.map((key) => [key, true])]);
  const schema = { type: 'object', properties, required, additionalProperties: false };
  return (given) => {
    const fault = faultIn(schema, given);
    if (fault) throw new InputError(describe(fault, known));
    const options = { ...given, reporter: collecting(given.reporter) };
    warnOfIdle(options, idle, `on ${command}`);
    return options;
  };
}

/** Warns of each of these options that was given. `where` ends the sentence "It has no effect …". */
export function warnOfIdle(
  options: { readonly reporter: Reporter },
  keys: readonly string[],
  where: string,
): void {
  for (const [key, value] of Object.entries(options)) {
    if (value === undefined || !keys.includes(key)) continue;
    const flag = flagOf(key);
    options.reporter.warn(`--${flag}${flag === key ? '' : ` (${key})`} has no effect ${where}.`);
  }
}

/** Without its dashes in front. */
export function flagOf(key: string): string {
  return key.replace(/[A-Z]/g, '-$&').toLowerCase();
}

function describe(fault: NonNullable<ReturnType<typeof faultIn>>, known: readonly string[]): string {
  const { keyword, params, instancePath, data, parentSchema } = fault;
  if (keyword === 'additionalProperties') return unknownName('option', params.additionalProperty, known);
  if (keyword === 'required') return `the option "${params.missingProperty}" is missing.`;
  const [, key, item] = instancePath.split('/');
  if (key === undefined) return 'give the options as one object.';
  if (keyword === 'enum') return unknownName(key, String(data), params.allowedValues);
  if (keyword === 'maximum' && !Number.isNaN(data))
    return `--${flagOf(key)} is ${data}, and the limit is ${params.limit}. Lower it.`;
  if (['minimum', 'maximum', 'multipleOf'].includes(keyword))
    return `${flagOf(key)} must be a whole number of at least ${parentSchema?.minimum}, not ${data}.`;
  const wanted = [params.type ?? 'function'].flat().join(' or ').replace('array', 'list');
  const found = data === null ? 'null' : Array.isArray(data) ? 'list' : typeof data;
  return `${item ? 'each item of ' : ''}the option "${key}" must be of type ${wanted}, not ${found}.`;
}
