import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Distance, entryOf, InputError, type ScoreKind, type ScorerConfig } from '@fewfold/core';
import { takesPixels } from '../check/preview.js';
import { flagOf, optionsChecker, warnOfIdle } from '../options/check-options.js';
import { COMMON, type CommandResult, type CommonOptions } from '../options/common.js';
import { count, number, type OptionsOf, object, type Rule, text } from '../options/rules.js';
import {
  type Additions,
  DEFAULT_CONFIG,
  editConfig,
  encoderName,
  pathFrom,
  withAdditions,
} from '../workspace/configuration.js';
import { openWorkspace, type Workspace } from '../workspace/workspace.js';
import { ENCODER, type EncoderOptions, inferEncoder, inferScorer, preprocessOf, stemOf } from './infer.js';

/** Options of the scorer that have a flag of their own. FEAT and DeepSet need `distance` and `temperature`. */
const SCORER = {
  head: text,
  distance: text as Rule<Distance>,
  temperature: number,
  variant: text,
  scoreKind: text as Rule<ScoreKind>,
  order: text,
  way: count(1, 100_000),
  shot: count(1, 100_000),
  totalQueries: number,
};

const ADD = {
  ...SCORER,
  /** The encoder, or for the type `episode` the whole graph. */
  model: text,
  type: text,
  /** Default: the type, or where that is taken, the type and the file's name. */
  name: text,
  /** Any other options of the type, as `--set` gives them. */
  options: object as Rule<Readonly<Record<string, unknown>>>,
};

export interface AddOptions extends CommonOptions, EncoderOptions, OptionsOf<typeof ADD, 'model' | 'type'> {}

const checkOptions = optionsChecker<AddOptions>(
  'add',
  { ...COMMON, ...ENCODER, ...ADD, seed: null, fitSeed: null, maxPerClass: null, skipDamaged: null },
  ['model', 'type'],
);

export interface AddResult extends Additions, CommandResult {
  readonly config: string;
  /** What was read from the graphs, or found by running them. */
  readonly inferred: readonly string[];
}

/** Reads a model, tries it, and writes it into the configuration. If it does not run, nothing is written. */
export async function add(given: AddOptions): Promise<AddResult> {
  const options = checkOptions(given);
  const { type, force, reporter } = options;
  const config = options.config ?? DEFAULT_CONFIG;
  const preprocess = preprocessOf(options);
  const own = scorerOptionsOf(options, config);
  const open = (additions: Additions): Promise<Workspace> =>
    openWorkspace({ ...options, config, data: undefined }, withAdditions(config, additions, force));
  const before = await open({});
  const declared = before.registry.scorerType(type).value;
  const isWholeGraph = takesPixels(declared);
  if (isWholeGraph) warnOfIdle(options, ['output', 'pool', 'revision'], 'on a whole-episode graph');
  const untold = declared.mustBeGiven?.filter((key) => own[key] === undefined) ?? [];
  if (untold.length > 0) {
    const flags = untold.map((key) => `--${flagOf(key)}`).join(' and ');
    throw new InputError(
      `no graph shows a ${type} model's ${untold.join(' or ')}, and a wrong one raises no error. Give ${flags}.`,
    );
  }
  if (options.data !== undefined && !existsSync(options.data))
    throw new InputError(`there is no dataset at ${options.data}.`);
  if (options.data !== undefined && before.config.data !== undefined)
    reporter.warn('the configuration names a dataset already, and keeps it.');

  const stem = stemOf(options.model);
  const name = options.name ?? (entryOf(before.config.scorers, type) && !force ? `${type}-${stem}` : type);
  const path = pathFrom(config, options.model);
  const inferred: string[] = [];
  let encoders: Additions['encoders'];
  let entry: ScorerConfig = { type, path, preprocess, ...own };
  if (!isWholeGraph) {
    const encoder = await inferEncoder(before, { ...options, path, preprocess }, inferred);
    const key = encoderName(before.config, encoder, stem, force ? [name] : []);
    encoders = { [key]: encoder };
    entry = { type, encoder: key, ...own };
  }
  const data = options.data === undefined ? undefined : pathFrom(config, options.data);
  const trial = await open({ encoders, scorers: { [name]: entry } });
  entry = { ...entry, ...(await inferScorer(trial, name, inferred)) };
  const additions = { data, encoders, scorers: { [name]: entry } };
  await editConfig(config, additions, force);
  return { version: 1, config: resolve(config), ...additions, inferred, warnings: reporter.warnings };
}

function scorerOptionsOf(given: AddOptions, config: string): Record<string, unknown> {
  const flags: Record<string, unknown> = {};
  for (const key of Object.keys(SCORER) as (keyof typeof SCORER)[]) {
    if (given[key] !== undefined) flags[key] = given[key];
  }
  if (given.head) flags.head = pathFrom(config, given.head);
  return { ...flags, ...given.options };
}
