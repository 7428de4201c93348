import type { Calibration } from '@fewfold/select';
import { CLASSIFIER, type ClassifierOptions, classifierFromWorkspace } from '../classifier/from-workspace.js';
import { optionsChecker } from '../options/check-options.js';
import { COMMON } from '../options/common.js';
import { number, type OptionsOf, text } from '../options/rules.js';
import { checkOutputs } from '../workspace/output-paths.js';
import { openWorkspace } from '../workspace/workspace.js';
import { writeBundle } from './bundle-file.js';
import { contentsOf } from './contents.js';

const BUNDLE = {
  /** The file to write. */
  out: text,
  /** Makes its threshold for "none of these" the one that keeps this share of known images. */
  keep: number,
};

export interface BundleOptions extends ClassifierOptions, OptionsOf<typeof BUNDLE, 'out'> {}

const checkOptions = optionsChecker<BundleOptions>(
  'bundle',
  { ...COMMON, ...CLASSIFIER, ...BUNDLE, seed: null },
  ['support', 'out'],
);

export interface BundleResult {
  readonly version: 1;
  readonly out: string;
  readonly bytes: number;
  readonly scorer: string;
  /** The rule of an ensemble. */
  readonly fusion?: string;
  /** What the scorer chose in fitting, in plain sentences. */
  readonly choices?: readonly string[];
  readonly classes: readonly string[];
  readonly calibration: Calibration;
  /** Third-party plug-ins, which must be passed to whoever opens the bundle. */
  readonly plugins: readonly string[];
  readonly warnings: readonly string[];
}

/** Writes a classifier as one file, with its models and its fitted state, and without the photos. */
export async function bundle(given: BundleOptions): Promise<BundleResult> {
  const options = checkOptions(given);
  const workspace = await openWorkspace(options);
  checkOutputs({ '--out': options.out }, [...workspace.inputs, options.support, options.unlabelled]);
  const classifier = await classifierFromWorkspace(workspace, { ...options, calibrate: 'threshold' }, true);
  const contents = await contentsOf(classifier);
  const { name, fusion, unguarded } = classifier.parts.scorer;
  return {
    version: 1,
    out: options.out,
    bytes: writeBundle(options.out, contents),
    scorer: name,
    ...(fusion && { fusion: fusion.name }),
    ...(unguarded.choices && { choices: unguarded.choices }),
    classes: classifier.names,
    calibration: contents.calibration,
    plugins: contents.plugins.map((each) => each.name),
    warnings: workspace.reporter.warnings,
  };
}
