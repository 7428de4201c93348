// What `add` and `init` learn by reading a model's graph and running it.
import { basename } from 'node:path';
import {
  type EncoderConfig,
  InputError,
  type Layer,
  type Preprocess,
  type PreprocessSteps,
  runChecks,
} from '@fewfold/core';
import { PRESETS, type Signature, shapeText } from '@fewfold/vision';
import { episodesToCheck, shapeToCheck } from '../check/episodes.js';
import { flag, type OptionsOf, object, type Rule, text } from '../options/rules.js';
import type { Workspace } from '../workspace/workspace.js';

/** What the user says of an encoder. */
export const ENCODER = {
  /** This or `preprocess` is needed. With both, `preprocess` amends the preset. */
  preset: text,
  preprocess: object as Rule<PreprocessSteps>,
  output: text,
  pool: text,
  revision: text,
  /** Replaces entries of the same name. */
  force: flag,
};

export interface EncoderOptions
  extends Omit<OptionsOf<typeof ENCODER>, 'output' | 'pool' | 'revision'>,
    Pick<EncoderConfig, 'output' | 'pool' | 'revision'> {}

/** A name for the entry of a model file. */
export function stemOf(path: string): string {
  return basename(path)
    .replace(/\.onnx$/i, '')
    .replace(/[:,]/g, '-');
}

export function preprocessOf({ preset, preprocess }: EncoderOptions): Preprocess {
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
  { path, revision, preprocess, type, ...given }: EncoderConfig & { readonly type?: string },
  notes: string[],
): Promise<EncoderConfig> {
  const signature = await (await workspace.models.model(path, revision)).signature();
  const output = given.output ?? embeddingAmong(signature, notes);
  const isVector = signature.outputs.find((each) => !output || each.name === output)?.shape.length === 2;
  const pool =
    given.pool ??
    (type && workspace.registry.types.get(type)?.averagesMaps && !isVector ? 'mean' : undefined);
  const entry = { path, revision, preprocess, output, pool };
  const name = stemOf(path);
  const encoders = { [name]: { ...entry, batchStatistics: true } };
  const trial = await workspace.composeAnew({ version: 1, encoders });
  const encoder = await trial.models.encoder(name);
  const { feed, readout, shape, batchSize, fixedBatch, dependsOnBatch } = encoder.inspection;
  const layers = await encoder.layers();
  const input = signature.inputs.find((each) => each.name === feed.input);
  const { channels, height, width } = feed.plan;
  notes.push(
    `input "${feed.input}": ${height}x${width} ${channels === 1 ? 'grey' : 'colour'} images, ${input?.type}, ` +
      `${feed.channelsLast ? 'NHWC' : 'NCHW'}, ${fixedBatch ? `a fixed batch of ${batchSize}` : 'any batch size'}`,
    `output "${readout.output}": embeddings of shape ${shapeText(shape)}`,
    ...(layers.length > 0 ? [`inner layers, which --output can name: ${layersText(layers)}`] : []),
    ...(dependsOnBatch ? ['the encoder uses batch statistics'] : []),
  );
  return JSON.parse(JSON.stringify({ ...entry, batchStatistics: dependsOnBatch || undefined }));
}

function layersText(layers: readonly Layer[]): string {
  return layers.map(({ name, shape }) => `"${name}" ${shapeText(shape)}`).join(', ');
}

/** Among several outputs, the one whose name says that it is the embedding. */
function embeddingAmong({ inputs, outputs }: Signature, notes: string[]): string | undefined {
  if (outputs.length === 1) return inputs.length > 1 ? outputs[0].name : undefined;
  const likely = outputs.filter(({ name }) => /embed|feat|pool/i.test(name) && !/text/i.test(name));
  const all = outputs.map(({ name, shape }) => `"${name}" ${shapeText(shape)}`).join(', ');
  if (likely.length !== 1)
    throw new InputError(`the graph has several outputs: ${all}. Name the embedding with --output.`);
  notes.push(`of the outputs ${all}, "${likely[0].name}" is named like an embedding; --output takes another`);
  return likely[0].name;
}

/** Runs a baseline on made-up images, and returns the options that this shows. A plug-in would need fitting first. */
export async function inferScorer(
  workspace: Workspace,
  name: string,
  notes: string[],
): Promise<Record<string, unknown>> {
  const scorers = workspace.scorers(shapeToCheck({}, {}));
  const { type, role, options } = scorers.recipe(name);
  if (role !== 'baseline') return {};
  const defaults = Object.entries(options).filter(
    ([key]) => key !== 'batchStatistics' && !Object.hasOwn(workspace.config.scorers?.[name] ?? {}, key),
  );
  if (defaults.length > 0)
    notes.push(
      `assumed, because the file does not say: ${defaults.map(([key, value]) => `${key} ${value}`).join(', ')}`,
    );
  const { unguarded: model } = await scorers.get(name);
  const { way, shot, totalQueries } = model.traits ?? {};
  const baked = Object.entries({ way, shot, totalQueries }).filter(
    ([key, value]) => value && options[key] === undefined,
  );
  if (baked.length > 0) notes.push(`baked into the graph: ${baked.map((each) => each.join(' ')).join(', ')}`);
  const trial = episodesToCheck([], shapeToCheck(model.traits ?? {}, {}), 0, totalQueries);
  const failures = (await runChecks({ ...trial, model, nameOf: workspace.models.nameOf })).filter(
    ({ status }) => status === 'failed',
  );
  const broken = failures.find((each) => each.name === 'shape');
  if (broken) throw new InputError(`scorer "${name}": ${broken.message}`);
  const canSay = scorers.registry.types.get(type)?.options.properties?.batchStatistics;
  const usesBatch = canSay && failures.some((each) => each.name === 'query-independence');
  for (const { name: check, message } of failures) {
    if (usesBatch && check === 'query-independence')
      notes.push('its queries affect each other, so it uses batch statistics');
    else workspace.reporter.warn(`scorer "${name}" fails the check "${check}": ${message}`);
  }
  return usesBatch ? { batchStatistics: true } : {};
}
