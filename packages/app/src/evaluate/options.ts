import { CLASSIFIER } from '../classifier/from-workspace.js';
import { names, number, optionsChecker, text, texts } from '../options/check-options.js';
import { type CommonOptions, type Names, wholeNumber } from '../options/common.js';

export interface EvaluateOptions extends CommonOptions {
  /** A folder with a folder of images for each class, or with `train` and `test` folders of the same classes. */
  readonly support?: string;
  /** A pile of photos. Those that are neither support nor test images join each support set, and are never tested. */
  readonly unlabelled?: string;
  /** Takes the cheapest form of the encoder that each support set's own folds find about as good. */
  readonly fast?: boolean;
  /** Default: `auto`, and every scorer that can run. */
  readonly scorer?: Names;
  /** Default 5. */
  readonly folds?: number;
  /** Held-out images of the same classes, to answer in place of folds. */
  readonly test?: string;
  /** A bundle, in place of `scorer`, `support` and the configuration. It needs `test`. */
  readonly bundle?: string;
  /** Modules to import plug-ins from, for a bundle that needs them. */
  readonly pluginModules?: readonly string[];
  /** A folder of images that belong to no class. */
  readonly strangers?: string;
  /** A share of known images to keep, to show beside the usual ones. */
  readonly keep?: number;
  /** An HTML page to write, about the first scorer. */
  readonly report?: string;
}

export const checkOptions = optionsChecker<EvaluateOptions>('evaluate', {
  ...CLASSIFIER,
  scorer: names,
  folds: number,
  test: text,
  bundle: text,
  pluginModules: texts,
  strangers: text,
  keep: number,
  report: text,
});

export function foldCountOf({ folds = 5 }: EvaluateOptions): number {
  return wholeNumber('folds', folds, 2);
}
