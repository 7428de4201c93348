import { availableParallelism } from 'node:os';
import type { Plugin, Reporter } from '@fewfold/core';
import { count, flag, type OptionsOf, object, type Rule, text } from './rules.js';

export const RUN = {
  /** Default: the number of cores, 8 at most. More than the machine can use is cut down, with a warning. */
  threads: count(1),
  /** An ONNX Runtime execution provider, such as `cuda`. Default `cpu`. */
  device: text,
  /** Plug-ins to register, beside those that the configuration lists. */
  plugins: { type: 'array' } as Rule<readonly Plugin[]>,
  /** Hears of progress and warnings as they happen. Results list the warnings too. */
  reporter: object as Rule<Reporter>,
};

/** How work is run. None of it changes a figure, except that a device has its own rounding. */
export interface RunOptions extends OptionsOf<typeof RUN> {}

export const COMMON = {
  ...RUN,
  /** Default `./adapters.json`. */
  config: text,
  /** A dataset to use in place of the configuration's. */
  data: text,
  /** Draws the test episodes, and nothing else. Default 0. */
  seed: count(0),
  /** Drives the class split, pairs, classifiers and validation episodes. Default 0. */
  fitSeed: count(0),
  /** Default: `$FEWFOLD_CACHE_DIR`, else `fewfold` in the user's cache folder. */
  cacheDir: text,
  /** Takes each image's class and group from its path, as in `{label}_*.jpg` or `{label}/{group}/*`. */
  pattern: text,
  /** Keeps only the first images of each class. */
  maxPerClass: count(1),
  /** Leaves damaged images out of the dataset, with a warning, instead of stopping. */
  skipDamaged: flag,
};

/** What every function that reads a configuration takes. Paths are relative to the working directory. */
export interface CommonOptions extends OptionsOf<typeof COMMON> {}

export interface CommandResult {
  readonly version: 1;
  readonly warnings: readonly string[];
}

/** A scorer's name, or several, as a list or joined by commas. */
export type Names = string | readonly string[];

export function listOf(names: Names): string[] {
  return [...new Set([names].flat().flatMap((each) => each.split(',').map((name) => name.trim())))].filter(
    Boolean,
  );
}

/** Each thread holds its own copy of a model, so a large machine is not filled unasked, nor any overfilled. */
export function threadsOf({ threads, reporter }: RunOptions): number {
  const cores = availableParallelism();
  const asked = threads ?? Math.min(cores, 8);
  const most = Math.max(cores, 4); // a few spare threads do no harm, and a script should run anywhere
  if (asked <= most) return asked;
  reporter?.warn(
    `--threads ${asked} is more than this machine's cores (${cores}) can use, so ${most} are used.`,
  );
  return most;
}
