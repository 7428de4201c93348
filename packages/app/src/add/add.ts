import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Distance, entryOf, InputError, type ScoreKind, type ScorerConfig } from '@fewfold/core';
import { takesPixels } from '../check/preview.js';
import { flagOf, number, object, optionsChecker, text, warnOfIdle } from '../options/check-options.js';
import { COMMON, type CommonOptions } from '../options/common.js';
import { DEFAULT_CONFIG } from '../workspace/configuration.js';
import {
  type Additions,
  editConfig,
  encoderName,
  pathFrom,
  withAdditions,
} from '../workspace/edit-config.js';
import { openWorkspace, type Workspace } from '../workspace/workspace.js';
import { ENCODER, type EncoderOptions, inferEncoder, inferScorer, preprocessOf, stemOf } from './infer.js';

/** Options of the scorer that have a flag of their own. FEAT and DeepSet need the first two. */
interface ScorerFlags {
  readonly distance?: Distance;
  readonly temperature?: number;
  readonly variant?: string;
  readonly scoreKind?: ScoreKind;
  readonly order?: string;
  readonly way?: number;
  readonly shot?: number;
  readonly totalQueries?: number;
}

export interface AddOptions extends CommonOptions, EncoderOptions, ScorerFlags {
  /** The encoder, or for the type `episode` the whole graph. */
  readonly model: string;
  readonly type: string;
  /** Default: the type, or where that is taken, the type and the file's name. */
  readonly name?: string;
  readonly head?: string;
  /** Any other options of the type, as `--set` gives them. */
  readonly options?: Readonly<Record<string, unknown>>;
}

const checkOptions = optionsChecker<AddOptions>(
  'add',
  {
    ...COMMON,
    ...ENCODER,
    seed: null,
    fitSeed: null,
    maxPerClass: null,
    skipDamaged: null,
    model: text,
    type: text,
    name: text,
    head: text,
    options: object,
    distance: text,
    temperature: number,
    variant: text,
    scoreKind: text,
    order: text,
    way: number,
    shot: number,
    totalQueries: number,
  },
  ['model', 'type'],
);

export interface AddResult extends Additions {
  readonly version: 1;
  readonly config: string;
  /** What was read from the graphs, or found by running them. */
  readonly inferred: readonly string[];
  readonly warnings: readonly string[];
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
  const { distance, temperature, variant, scoreKind, order, way, shot, totalQueries } = given;
  const head = given.head === undefined ? undefined : pathFrom(config, given.head);
  const flags = { head, distance, temperature, variant, scoreKind, order, way, shot, totalQueries };
  return {
    ...Object.fromEntries(Object.entries(flags).filter(([, value]) => value !== undefined)),
    ...given.options,
  };
}
