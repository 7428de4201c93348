import { resolve } from 'node:path';
import { type EncoderConfig, InputError } from '@fewfold/core';
import { isHubRepository } from '@fewfold/vision';
import { ENCODER, type EncoderOptions, inferEncoder, preprocessOf } from '../add/infer.js';
import { openSupport } from '../classifier/support.js';
import { optionsChecker, text } from '../options/check-options.js';
import { COMMON, type CommonOptions } from '../options/common.js';
import { DEFAULT_CONFIG } from '../workspace/configuration.js';
import { editConfig, encoderName, pathFrom, withAdditions } from '../workspace/edit-config.js';
import { openWorkspace } from '../workspace/workspace.js';

export interface InitOptions extends CommonOptions, EncoderOptions {
  /** A folder with a folder of images for each class. */
  readonly support: string;
  /** An ONNX file, or `hf:OWNER/REPO`, to use in place of DINOv2-small. It needs `preset` or `preprocess`. */
  readonly encoder?: string;
}

const checkOptions = optionsChecker<InitOptions>(
  'init',
  { ...COMMON, ...ENCODER, seed: null, fitSeed: null, data: null, support: text, encoder: text },
  ['support'],
);

export interface InitResult {
  readonly version: 1;
  readonly config: string;
  /** How many images each class has. */
  readonly classes: Readonly<Record<string, number>>;
  readonly encoder: EncoderConfig;
  readonly scorers: readonly string[];
  readonly warnings: readonly string[];
}

/** DINOv2-small (Oquab et al., 2023; Apache-2.0), from Meta's own weights. */
const DINOV2: EncoderConfig = {
  path: 'hf:facebook/dinov2-small',
  revision: 'ed25f3a31f01632728cabb09d1542f84ab7b0056',
  preprocess: 'dinov2',
  output: 'last_hidden_state',
  pool: 'cls',
};

/**
 * Writes a configuration for someone with a folder of photos and no model. The photos are not named as its `data`:
 * they are the support set, and nothing may be fitted on images that `evaluate` holds out.
 */
export async function init(given: InitOptions): Promise<InitResult> {
  const options = checkOptions(given);
  const stray = (['preset', 'preprocess', 'output', 'pool', 'revision'] as const).find((key) => options[key]);
  if (stray && options.encoder === undefined)
    throw new InputError(`--${stray} describes an encoder of your own. Name it with --encoder.`);
  const config = options.config ?? DEFAULT_CONFIG;
  const workspace = await openWorkspace({ ...options, config }, withAdditions(config, {}));
  const classes = await openSupport(options.support, workspace);
  const path = options.encoder && pathFrom(config, options.encoder);
  const pool = options.pool ?? (path && isHubRepository(path) ? 'cls' : undefined);
  const encoder = path
    ? await inferEncoder(workspace, { ...options, path, pool, preprocess: preprocessOf(options) }, [])
    : DINOV2;
  // One name for any model, so that `force` leaves no unused entry behind.
  const name = encoderName(
    workspace.config,
    encoder,
    'backbone',
    options.force ? ['centroid', 'linear'] : [],
  );
  const scorers = {
    centroid: { type: 'centroid', encoder: name },
    linear: { type: 'linear', encoder: name },
  };
  await editConfig(config, { encoders: { [name]: encoder }, scorers }, options.force);
  return {
    version: 1,
    config: resolve(config),
    classes: Object.fromEntries(classes.map((each) => [each.name, each.images.length])),
    encoder,
    scorers: Object.keys(scorers),
    warnings: workspace.reporter.warnings,
  };
}
