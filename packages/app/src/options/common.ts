import { availableParallelism } from 'node:os';
import { InputError, type Plugin, type Reporter } from '@fewfold/core';
import { flag, number, object, text } from './check-options.js';

/** How work is run. None of it changes a figure, except that a device has its own rounding. */
export interface RunOptions {
  /** Default: the number of cores, 8 at most. More than the machine can use is cut down, with a warning. */
  readonly threads?: number;
  /** An ONNX Runtime execution provider, such as `cuda`. Default `cpu`. */
  readonly device?: string;
  /** Plug-ins to register, beside those that the configuration lists. */
  readonly plugins?: readonly Plugin[];
  /** Hears of progress and warnings as they happen. Results list the warnings too. */
  readonly reporter?: Reporter;
}

export const RUN = { threads: number, device: text, plugins: { type: 'array' }, reporter: object };

/** What every function that reads a configuration takes. Paths are relative to the working directory. */
export interface CommonOptions extends RunOptions {
  /** Default `./adapters.json`. */
  readonly config?: string;
  /** A dataset to use in place of the configuration's. */
  readonly data?: string;
  /** Draws the test episodes, and nothing else. Default 0. */
  readonly seed?: number;
  /** Drives the class split, pairs, classifiers and validation episodes. Default 0. */
  readonly fitSeed?: number;
  /** Default: `$FEWFOLD_CACHE_DIR`, else `fewfold` in the user's cache folder. */
  readonly cacheDir?: string;
  /** Takes each image's class and group from its path, as in `{label}_*.jpg` or `{label}/{group}/*`. */
  readonly pattern?: string;
  /** Keeps only the first images of each class. */
  readonly maxPerClass?: number;
  /** Leaves damaged images out of the dataset, with a warning, instead of stopping. */
  readonly skipDamaged?: boolean;
}

export const COMMON = {
  ...RUN,
  config: text,
  data: text,
  seed: number,
  fitSeed: number,
  cacheDir: text,
  pattern: text,
  maxPerClass: number,
  skipDamaged: flag,
};

/** A scorer's name, or several, as a list or joined by commas. */
export type Names = string | readonly string[];

export function listOf(names: Names): string[] {
  return [...new Set([names].flat().flatMap((each) => each.split(',').map((name) => name.trim())))].filter(
    Boolean,
  );
}

export function wholeNumber(name: string, value: number, least: number): number {
  if (Number.isSafeInteger(value) && value >= least) return value;
  throw new InputError(`${name} must be a whole number of at least ${least}, not ${value}.`);
}

/** Each thread holds its own copy of a model, so a large machine is not filled unasked, nor any overfilled. */
export function threadsOf({ threads, reporter }: RunOptions): number {
  const cores = availableParallelism();
  const asked = wholeNumber('threads', threads ?? Math.min(cores, 8), 1);
  const most = Math.max(cores, 4); // a few spare threads do no harm, and a script should run anywhere
  if (asked <= most) return asked;
  reporter?.warn(
    `--threads ${asked} is more than this machine's cores (${cores}) can use, so ${most} are used.`,
  );
  return most;
}
