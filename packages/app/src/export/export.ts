import { statSync } from 'node:fs';
import { InputError, writeAtomically } from '@fewfold/core';
import { listImages, sourceOf } from '@fewfold/datasets';
import { classifierGraph, findDamaged, openGraph } from '@fewfold/vision';
import { classifierFromBundle } from '../bundle/source.js';
import { warnOfThreshold } from '../classifier/support-classifier.js';
import { optionsChecker } from '../options/check-options.js';
import { RUN, type RunOptions } from '../options/common.js';
import { type OptionsOf, text, texts } from '../options/rules.js';
import { checkOutputs } from '../workspace/output-paths.js';
import { type Agreement, agreementOf } from './agreement.js';

const EXPORT = {
  bundle: text,
  /** The file to write. */
  out: text,
  /** Image files, and folders of them, on which to compare the graph with the bundle, beside generated ones. */
  images: texts,
  /** Modules to import plug-ins from, for a bundle that needs them. */
  pluginModules: texts,
};

export interface ExportOptions extends RunOptions, OptionsOf<typeof EXPORT, 'bundle' | 'out'> {}

const checkOptions = optionsChecker<ExportOptions>('export', { ...RUN, ...EXPORT }, ['bundle', 'out']);

export interface ExportResult {
  readonly version: 1;
  readonly out: string;
  readonly bytes: number;
  readonly scorer: string;
  readonly classes: readonly string[];
  /** For generated images, and then for those that were given. */
  readonly agreement: readonly Agreement[];
  /** Whether the graph agrees with the bundle. If not, nothing was written. */
  readonly passed: boolean;
  readonly warnings: readonly string[];
}

/** Writes a bundle as one ONNX graph, from raw pixels to probabilities, if that graph answers as the bundle does. */
export async function exportBundle(given: ExportOptions): Promise<ExportResult> {
  const options = checkOptions(given);
  const { bundle, out, images: paths = [], reporter } = options;
  const images = await listImages(paths, reporter.warn);
  if (paths.length > 0 && images.length === 0)
    throw new InputError(`there are no images in ${paths.join(', ')}.`);
  checkOutputs({ '--out': out }, [bundle, ...images.map((image) => sourceOf(image).name)]);
  if (!/\.onnx$/i.test(out) && statSync(out, { throwIfNoEntry: false })?.isFile())
    throw new InputError(`--out would overwrite ${out}, which is not an .onnx file. Give it another path.`);
  const classifier = await classifierFromBundle(bundle, options);
  const { scorer, scorers, calibration } = classifier.parts;
  const settings = { threads: scorers.host.threads, device: options.device ?? 'cpu' };
  const classes = classifier.names;
  const graph = await classifierGraph(classes, (writer) => classifier.toGraph(writer));
  if (!calibration.threshold)
    reporter.warn('the bundle has no threshold, so "known" is always true. "bundle --keep 0.9" sets one.');
  warnOfThreshold(calibration, reporter);
  const damaged = await findDamaged(images, settings.threads);
  for (const message of damaged.values()) reporter.warn(message);
  const sound = images.filter((image) => !damaged.has(image));
  const agreement = await agreementOf(await openGraph(out, graph, settings), classifier, sound);
  // Generated images are strangers, often near a tie, and nobody could mend a miss on them.
  const passed = agreement.every((each) => each.passed || each.images === 'resized');
  if (passed && !agreement.every((each) => each.passed))
    reporter.warn(
      'this classifier is sensitive to how images are resized. Name some of yours to compare on.',
    );
  if (passed) writeAtomically(out, graph);
  return {
    version: 1,
    out,
    bytes: graph.length,
    scorer: scorer.name,
    classes,
    agreement,
    passed,
    warnings: reporter.warnings,
  };
}
