import { existsSync, rmSync } from 'node:fs';
import { basename } from 'node:path';
import { type Config, entryOf, InputError, type Preprocess, writeAtomically } from '@fewfold/core';
import type { Epoch, TrainingPlan } from '@fewfold/pretrain';
import { optionsChecker } from '../options/check-options.js';
import { COMMON, type CommandResult, type CommonOptions } from '../options/common.js';
import { callback, count, flag, number, type OptionsOf, type Rule, text } from '../options/rules.js';
import {
  type Additions,
  DEFAULT_CONFIG,
  editConfig,
  pathFrom,
  withAdditions,
} from '../workspace/configuration.js';
import { checkOutputs } from '../workspace/output-paths.js';
import { openWorkspace } from '../workspace/workspace.js';

export type { Epoch as PretrainEpoch, TrainingPlan as PretrainPlan };

const PRETRAIN = {
  /** The ONNX file to write. Until it is written, the checkpoint is this path plus `.checkpoint`. */
  out: text,
  /** The encoder's name in the configuration; its scorer is `simforest-NAME`. Default: the name of `out`. */
  name: text,
  /** Default `small`. It gives the defaults of `epochs` and `size`. */
  recipe: text as Rule<'small' | 'paper'>,
  epochs: count(1, 100_000),
  /** The side of the encoder's square input. */
  size: number,
  /** Black and white, in images of more than 8 bits. Default: the first range among the configuration's encoders. */
  range: { type: 'array', items: number } as Rule<readonly [number, number]>,
  /** For validation, and for dividing a dataset that has no splits as `compare` will. Default 5. */
  way: count(2, 100_000),
  /** Replaces the file and the two entries where they exist. */
  force: flag,
};

export interface PretrainOptions extends CommonOptions, OptionsOf<typeof PRETRAIN, 'out'> {
  /** Called before the first step. */
  onPlan?(plan: TrainingPlan): void;
  /** Called after each epoch, once it is in the checkpoint. */
  onEpoch?(epoch: Epoch): void;
}

const checkOptions = optionsChecker<PretrainOptions>(
  'pretrain',
  { ...COMMON, ...PRETRAIN, onPlan: callback, onEpoch: callback, seed: null, device: null, cacheDir: null },
  ['out'],
);

export interface Pretrained extends TrainingPlan, CommandResult {
  readonly out: string;
  /** The configuration, and the names of the two entries in it. */
  readonly config: string;
  readonly encoder: string;
  readonly scorer: string;
  readonly preprocess: Preprocess;
  /** Every epoch, those before a resumption too. */
  readonly history: readonly Epoch[];
}

type Destination = Pick<Pretrained, 'out' | 'config' | 'encoder' | 'scorer'>;

/** Trains an encoder on the train classes, writes it as ONNX, and adds it to the configuration. */
export async function pretrain(given: PretrainOptions): Promise<Pretrained> {
  const options = checkOptions(given);
  const { out, config = DEFAULT_CONFIG, force = false, way = 5 } = options;
  const { recipe, epochs, size, onPlan, onEpoch } = options;
  const encoder = options.name ?? basename(out).replace(/\.onnx$/i, '');
  const destination = { out, config, encoder, scorer: `simforest-${encoder}` };
  const range = options.range ?? rangeIn(withAdditions(config, {}));
  if (range && !(range.length === 2 && range[0] < range[1]))
    throw new InputError(`--range takes the values of black and of white, as in 0,4095, not ${range}.`);
  const additionsWith = (preprocess?: Preprocess): Additions => ({
    data: options.data && pathFrom(config, options.data),
    encoders: { [encoder]: { path: pathFrom(config, out), preprocess } },
    scorers: { [destination.scorer]: { type: 'simforest', encoder } },
  });
  refuseToReplace(destination, force);
  const { data, fitSeed, threads, reporter } = await openWorkspace(
    options,
    withAdditions(config, additionsWith(), force),
  );
  const { train = [], val } = await data.splits(way);
  const { unsplit } = await data.dataset();
  if (unsplit) {
    const heldOut = unsplit.length - train.length;
    reporter.warn(
      `compare this encoder with --fit-seed ${fitSeed}, on these same classes, at ${heldOut}-way or less. Another ` +
        'division would test it on classes that it was trained on.',
    );
  }
  checkOutputs({ '--out': out, '--config': config }, []);

  const { trainEncoder } = await import('@fewfold/pretrain');
  const checkpoint = `${out}.checkpoint`;
  const settings = { recipe, epochs, size, range, way, fitSeed, threads, checkpoint };
  const listeners = { reporter, onPlan, onEpoch };
  const { onnx, preprocess, plan, history } = await trainEncoder({ train, val, ...settings, ...listeners });

  refuseToReplace(destination, force); // hours may have passed
  writeAtomically(out, onnx);
  await editConfig(config, additionsWith(preprocess), force);
  rmSync(checkpoint, { force: true });
  return { version: 1, ...destination, ...plan, preprocess, history, warnings: reporter.warnings };
}

function rangeIn({ encoders = {} }: Config): PretrainOptions['range'] {
  const steps = Object.values(encoders).map(({ preprocess }) => preprocess);
  return steps.map((each) => (typeof each === 'object' ? each.range : undefined)).find(Boolean);
}

function refuseToReplace({ out, config, encoder, scorer }: Destination, force: boolean): void {
  if (!/.\.onnx$/i.test(basename(out))) {
    throw new InputError(`--out must name an .onnx file, such as encoder.onnx, not "${out}".`);
  }
  if (force) return;
  if (existsSync(out))
    throw new InputError(`${out} exists. Choose another --out, or replace it with --force.`);
  const { encoders, scorers }: Config = withAdditions(config, {});
  const taken = entryOf(encoders, encoder)
    ? `an encoder "${encoder}"`
    : entryOf(scorers, scorer) && `a scorer "${scorer}"`;
  if (taken)
    throw new InputError(
      `${config} already has ${taken}. Choose another --name, or replace it with --force.`,
    );
}
