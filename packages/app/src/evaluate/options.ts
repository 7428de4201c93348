import { optionsChecker } from '../options/check-options.js';
import { COMMON, type CommonOptions } from '../options/common.js';
import { count, flag, names, number, type OptionsOf, text, texts } from '../options/rules.js';

export const USUAL_FOLDS = 5;

const EVALUATE = {
  /** A folder with a folder of images for each class, or with `train` and `test` folders of the same classes. */
  support: text,
  /** A pile of photos. Those that are neither support nor test images join each support set, and are never tested. */
  unlabelled: text,
  /** Takes the cheapest form of the encoder that each support set's own folds find about as good. */
  fast: flag,
  /** Default: `auto`, and every scorer that can run. */
  scorer: names,
  /** Default 5. */
  folds: count(2, 10_000),
  /** Held-out images of the same classes, to answer in place of folds. */
  test: text,
  /** A bundle, in place of `scorer`, `support` and the configuration. It needs `test`. */
  bundle: text,
  /** Modules to import plug-ins from, for a bundle that needs them. */
  pluginModules: texts,
  /** A folder of images that belong to no class. */
  strangers: text,
  /** A share of known images to keep, to show beside the usual ones. */
  keep: number,
  /** An HTML page to write, about the first scorer. */
  report: text,
};

export interface EvaluateOptions extends CommonOptions, OptionsOf<typeof EVALUATE> {}

export const checkOptions = optionsChecker<EvaluateOptions>('evaluate', { ...COMMON, ...EVALUATE });
