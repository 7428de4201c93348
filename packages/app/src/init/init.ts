import { readdirSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { type EncoderConfig, entryOf, InputError, type Preprocess } from '@fewfold/core';
import { listImages } from '@fewfold/datasets';
import { isHubRepository, PRESETS } from '@fewfold/vision';
import { ENCODER, type EncoderOptions, inferEncoder, preprocessOf } from '../add/infer.js';
import { openSupport } from '../classifier/support.js';
import { optionsChecker } from '../options/check-options.js';
import { COMMON, type CommandResult, type CommonOptions } from '../options/common.js';
import { flag, type OptionsOf, text } from '../options/rules.js';
import {
  DEFAULT_CONFIG,
  editConfig,
  encoderName,
  pathFrom,
  withAdditions,
} from '../workspace/configuration.js';
import { Data } from '../workspace/data.js';
import { openWorkspace, type Workspace } from '../workspace/workspace.js';

const INIT = {
  /** A folder with a folder of images for each class, or a pile of unsorted ones. */
  support: text,
  /** An ONNX file, or `hf:OWNER/REPO`, to use in place of DINOv2-small. It needs `preset` or `preprocess`. */
  encoder: text,
  /** Builds an `hf:OWNER/REPO` encoder with 8-bit weights, which is faster on a CPU and less exact. */
  int8: flag,
};

export interface InitOptions extends CommonOptions, EncoderOptions, OptionsOf<typeof INIT, 'support'> {}

const RULES = { ...COMMON, ...ENCODER, ...INIT, seed: null, fitSeed: null, data: null };
const checkOptions = optionsChecker<InitOptions>('init', RULES, ['support']);

export interface InitResult extends CommandResult {
  readonly config: string;
  /** How many images each class has. A pile has no classes. */
  readonly classes: Readonly<Record<string, number>>;
  /** For a pile, how many images it has. */
  readonly unlabelled?: number;
  readonly encoder: EncoderConfig;
  readonly scorers: readonly string[];
}

/** DINOv2-small (Oquab et al., 2023; Apache-2.0), from Meta's own weights. */
const DINOV2: EncoderConfig = {
  path: 'hf:facebook/dinov2-small',
  revision: 'ed25f3a31f01632728cabb09d1542f84ab7b0056',
  preprocess: { preset: 'dinov2', decode: 'reduced' },
  output: 'last_hidden_state',
  pool: 'cls',
};

/**
 * Writes a configuration for someone with a folder of photos and no model. The photos are not named as its `data`:
 * they are the support set, and nothing may be fitted on images that `evaluate` holds out.
 */
export async function init(given: InitOptions): Promise<InitResult> {
  const { int8, ...options } = checkOptions(given);
  const stray = (['preset', 'preprocess', 'output', 'pool', 'revision'] as const).find((key) => options[key]);
  if (stray && options.encoder === undefined)
    throw new InputError(`--${stray} describes an encoder of your own. Name it with --encoder.`);
  const config = options.config ?? DEFAULT_CONFIG;
  const workspace = await openWorkspace({ ...options, config }, withAdditions(config, {}));
  const photos = await photosIn(options.support, workspace);
  const named = options.encoder === undefined ? DINOV2.path : pathFrom(config, options.encoder);
  const path = int8 ? inInt8(named) : named;
  const pool = options.pool ?? (isHubRepository(path) ? 'cls' : undefined);
  let encoder = { ...DINOV2, path };
  if (options.encoder !== undefined) {
    const preprocess = forPhotos(preprocessOf(options));
    encoder = await inferEncoder(workspace, { ...options, path, pool, preprocess }, []);
  }
  // One name for any model, so that `force` leaves no unused entry behind.
  const replaced = options.force ? ['centroid', 'linear'] : [];
  const name = encoderName(workspace.config, encoder, 'backbone', replaced);
  const scorers = {
    centroid: { type: 'centroid', encoder: name },
    linear: { type: 'linear', encoder: name },
  };
  await editConfig(config, { encoders: { [name]: encoder }, scorers }, options.force);
  return {
    version: 1,
    config: resolve(config),
    ...photos,
    encoder,
    scorers: Object.keys(scorers),
    warnings: workspace.reporter.warnings,
  };
}

/** A folder of images that does not give two classes is a pile. */
async function photosIn(
  path: string,
  workspace: Workspace,
): Promise<Pick<InitResult, 'classes' | 'unlabelled'>> {
  const warnings: string[] = [];
  const reporter = { ...workspace.reporter, warn: (message: string) => void warnings.push(message) };
  try {
    const data = new Data(undefined, { ...workspace.data.settings, reporter });
    const classes = await openSupport(path, { ...workspace, data, reporter });
    for (const warning of warnings) workspace.reporter.warn(warning);
    return { classes: Object.fromEntries(classes.map((each) => [each.name, each.images.length])) };
  } catch (error) {
    if (!(error instanceof InputError && statSync(path, { throwIfNoEntry: false })?.isDirectory()))
      throw error;
    if (workspace.data.settings.patterns?.size) throw error;
    const { length } = await listImages([path], workspace.reporter.warn);
    // Without a table or several folders, nobody can have meant it to have classes.
    const entries = readdirSync(path, { withFileTypes: true }).filter(({ name }) => !name.startsWith('.'));
    if (
      entries.filter((each) => each.isDirectory()).length > 1 ||
      entries.some(({ name }) => /\.(csv|tsv|jsonl?)$/i.test(name))
    )
      workspace.reporter.warn(`${path} is taken as a pile of unsorted photos, because ${error.message}`);
    return { classes: {}, unlabelled: length };
  }
}

function inInt8(path: string): string {
  if (isHubRepository(path)) return path.replace(/(:int8)?$/, ':int8');
  throw new InputError(
    `--int8 is for an encoder that is built from hf:OWNER/REPO, and ${path} is an ONNX file. Leave it out.`,
  );
}

/** Asks for the reduced decode, unless the user has chosen, or the steps cut the image at its full size. */
function forPhotos(preprocess: Preprocess): Preprocess {
  const steps = typeof preprocess === 'string' ? { preset: preprocess } : preprocess;
  const { decode, preCrop, resize, crop } = { ...entryOf(PRESETS, steps.preset ?? ''), ...steps };
  return decode || preCrop || (crop && !resize) ? preprocess : { ...steps, decode: 'reduced' };
}
