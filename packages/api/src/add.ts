import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import {
  type EncoderConfig,
  entryOf,
  fingerprintOf,
  InputError,
  type Preprocess,
  type PreprocessSteps,
  runChecks,
  type ScorerConfig,
  unknownName,
} from '@fewfold/core';
import { isHubPath, PRESETS, type Signature, shapeText } from '@fewfold/vision';
import { trialEpisodes, trialShape } from './check/trial.js';
import { type Additions, editConfig, pathFrom, withAdditions } from './workspace/edit-config.js';
import type { CommonOptions } from './workspace/options.js';
import { DEFAULT_CONFIG, openWorkspace, type Workspace } from './workspace/workspace.js';

export interface AddOptions extends CommonOptions, Pick<EncoderConfig, 'output' | 'pool' | 'revision'> {
  /** The encoder, or for the type `episode` the whole graph. */
  readonly model: string;
  readonly type: string;
  /** Default: the type, or where that is taken, the type and the file's name. */
  readonly name?: string;
  readonly head?: string;
  /** This or `preprocess` is needed. With both, `preprocess` amends the preset. */
  readonly preset?: string;
  readonly preprocess?: PreprocessSteps;
  /** The type's other options. FEAT and DeepSet need `distance` and `temperature`. */
  readonly options?: Readonly<Record<string, unknown>>;
  /** Replaces entries of the same name. */
  readonly force?: boolean;
}

export interface AddResult extends Additions {
  readonly version: 1;
  readonly config: string;
  /** What was read from the graphs, or found by running them. */
  readonly inferred: readonly string[];
  readonly warnings: readonly string[];
}

/** What no graph shows, and what a default would get wrong with no error. */
const MUST_BE_TOLD: Record<string, readonly string[]> = {
  feat: ['distance', 'temperature'],
  deepset: ['distance', 'temperature'],
  episode: ['scoreKind', 'order'],
};

/** Reads a model, tries it, and writes it into the configuration. If it does not run, nothing is written. */
export async function add(options: AddOptions): Promise<AddResult> {
  const { type, force } = options;
  const config = options.config ?? DEFAULT_CONFIG;
  const preprocess = preprocessOf(options);
  const untold = entryOf(MUST_BE_TOLD, type)?.filter((key) => options.options?.[key] === undefined) ?? [];
  if (untold.length > 0) {
    const flags = untold.map((key) => `--${key.replace(/[A-Z]/, '-$&').toLowerCase()}`).join(' and ');
    throw new InputError(
      `no graph shows a ${type} model's ${untold.join(' or ')}, and a wrong one raises no error. Give ${flags}.`,
    );
  }
  const open = (additions: Additions): Promise<Workspace> =>
    openWorkspace({ ...options, config, data: undefined }, withAdditions(config, additions, force));
  const before = await open({});
  if (!before.registry.types.has(type))
    throw new InputError(unknownName('type', type, [...before.registry.types.keys()]));
  if (options.data !== undefined && !existsSync(options.data))
    throw new InputError(`there is no dataset at ${options.data}.`);
  if (options.data !== undefined && before.config.data !== undefined)
    before.reporter.warn('the configuration names a dataset already, and keeps it.');

  const stem = basename(options.model)
    .replace(/\.onnx$/i, '')
    .replace(/[:,]/g, '-');
  const name = options.name ?? (entryOf(before.config.scorers, type) && !force ? `${type}-${stem}` : type);
  const path = isHubPath(options.model) ? options.model : pathFrom(config, options.model);
  const inferred: string[] = [];
  const own = {
    ...(options.head !== undefined && { head: pathFrom(config, options.head) }),
    ...options.options,
  };
  let encoders: Additions['encoders'];
  let entry: ScorerConfig = { type, path, preprocess, ...own };
  if (type !== 'episode') {
    const encoder = await inferEncoder(before, { ...options, path, preprocess }, inferred);
    const twin = Object.entries(before.config.encoders ?? {}).find(
      ([, each]) => fingerprintOf(each) === fingerprintOf(encoder),
    );
    const encoderName = twin?.[0] ?? (entryOf(before.config.encoders, stem) && !force ? name : stem);
    encoders = { [encoderName]: encoder };
    entry = { type, encoder: encoderName, ...own };
  }
  const data = options.data === undefined ? undefined : pathFrom(config, options.data);
  entry = {
    ...entry,
    ...(await inferScorer(await open({ encoders, scorers: { [name]: entry } }), name, inferred)),
  };
  const additions = { data, encoders, scorers: { [name]: entry } };
  await editConfig(config, additions, force);
  return { version: 1, config: resolve(config), ...additions, inferred, warnings: before.reporter.warnings };
}

export function preprocessOf({ preset, preprocess }: Pick<AddOptions, 'preset' | 'preprocess'>): Preprocess {
  if (preprocess) return preset === undefined ? preprocess : { preset, ...preprocess };
  if (preset !== undefined) return preset;
  throw new InputError(
    'no graph shows how its images were preprocessed, and a wrong guess costs accuracy with no error. Give ' +
      `--preprocess with the steps as JSON ('{}' only scales to [0, 1]), or a --preset: ${Object.keys(PRESETS).join(', ')}.`,
  );
}

/** The entry for an encoder, with all that its graph shows. `notes` hears what that was. */
export async function inferEncoder(
  workspace: Workspace,
  { path, revision, preprocess, type, ...given }: EncoderConfig & CommonOptions & { readonly type?: string },
  notes: string[],
): Promise<EncoderConfig> {
  const signature = await (await workspace.models.model(path, revision)).signature();
  const output = given.output ?? embeddingAmong(signature, notes);
  const pool = given.pool ?? (type === 'infopatch' ? 'mean' : undefined);
  const entry = { path, revision, preprocess, output, pool };
  const name = basename(path).replace(/[:,]/g, '-');
  const encoders = { [name]: { ...entry, batchStatistics: true } };
  const trial = await openWorkspace({ ...given, config: workspace.path }, { version: 1, encoders });
  const { wiring, shape, batchSize, fixedBatch, dependsOnBatch } = (await trial.models.encoder(name))
    .inspection;
  const { channels, height, width } = wiring.plan;
  notes.push(
    `input "${wiring.input}": ${height}x${width} ${channels === 1 ? 'grey' : 'colour'} images, ${signature.inputs[0].type}, ` +
      `${wiring.channelsLast ? 'NHWC' : 'NCHW'}, ${fixedBatch ? `a fixed batch of ${batchSize}` : 'any batch size'}`,
    `output "${wiring.output}": embeddings of shape ${shapeText(shape)}`,
    ...(dependsOnBatch ? ['the encoder uses batch statistics'] : []),
  );
  return JSON.parse(JSON.stringify({ ...entry, batchStatistics: dependsOnBatch || undefined }));
}

/** Among several outputs, the one whose name says that it is the embedding. */
function embeddingAmong({ outputs }: Signature, notes: string[]): string | undefined {
  if (outputs.length === 1) return undefined;
  const likely = outputs.filter(({ name }) => /embed|feat|pool/i.test(name));
  const all = outputs.map(({ name, shape }) => `"${name}" ${shapeText(shape)}`).join(', ');
  if (likely.length !== 1)
    throw new InputError(`the graph has several outputs: ${all}. Name the embedding with --output.`);
  notes.push(`of the outputs ${all}, "${likely[0].name}" is named like an embedding; --output takes another`);
  return likely[0].name;
}

/** Runs a baseline on made-up images, and returns the options that this shows. A plug-in would need fitting first. */
async function inferScorer(
  workspace: Workspace,
  name: string,
  notes: string[],
): Promise<Record<string, unknown>> {
  const scorers = workspace.scorers(trialShape({}, {}));
  const { type, role, options } = scorers.recipe(name);
  const defaults = Object.entries(options).filter(
    ([key]) => !Object.hasOwn(workspace.config.scorers?.[name] ?? {}, key),
  );
  if (defaults.length > 0)
    notes.push(
      `defaults, which no graph shows: ${defaults.map(([key, value]) => `${key} ${value}`).join(', ')}`,
    );
  if (role !== 'baseline') return {};
  const { unguarded: model } = await scorers.get(name);
  const { way, shot, totalQueries } = model.traits ?? {};
  const baked = Object.entries({ way, shot, totalQueries }).filter(
    ([key, value]) => value && options[key] === undefined,
  );
  if (baked.length > 0) notes.push(`baked into the graph: ${baked.map((each) => each.join(' ')).join(', ')}`);
  const trial = trialEpisodes([], trialShape(model.traits ?? {}, {}), 0, totalQueries);
  const failures = (await runChecks({ ...trial, model, nameOf: workspace.models.nameOf })).filter(
    ({ status }) => status === 'failed',
  );
  const broken = failures.find((each) => each.name === 'shape');
  if (broken) throw new InputError(`scorer "${name}": ${broken.message}`);
  const canSay = type === 'relationnet' || type === 'episode';
  if (!canSay || !failures.some((each) => each.name === 'query-independence')) return {};
  notes.push('its queries affect each other, so it uses batch statistics');
  return { batchStatistics: true };
}
