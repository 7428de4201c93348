// What is evaluated: the scorers of a configuration on a support set, or a bundle.
import { createRandom, type ImageRef, InputError, type Reporter, type Split } from '@fewfold/core';
import { foldsOf } from '@fewfold/select';
import { Cache } from '@fewfold/vision';
import { checkOrigin, classifierFromBundle } from '../bundle/source.js';
import { AUTO, autoTypes } from '../classifier/auto.js';
import type { Fit } from '../classifier/fit.js';
import { defaultScorer, openTrainer, type Trainer } from '../classifier/from-workspace.js';
import { type LookAlikes, lookAlikesFor, ownLookAlikes } from '../classifier/look-alikes.js';
import { classKey, openPhotos, supportIn, taskFor } from '../classifier/support.js';
import { listOf, threadsOf } from '../options/common.js';
import { patternsOf } from '../options/pattern.js';
import { openWorkspace, type Workspace } from '../workspace/workspace.js';
import { type HeldOut, heldOutIn } from './held-out.js';
import { type EvaluateOptions, USUAL_FOLDS } from './options.js';

export interface Subject extends Pick<Trainer, 'fit'> {
  readonly classes: Split;
  readonly heldOut?: HeldOut;
  /** The first is the one that `predict` would use, unless they were named. */
  readonly names: readonly string[];
  /** The share that a bundle was made to keep. */
  readonly keep?: number;
  /** Files that no output may replace. */
  readonly inputs: readonly string[];
  lookAlikes(): Promise<LookAlikes | undefined>;
  warnOfCopies?(tested: readonly ImageRef[]): Promise<void>;
}

type Options = EvaluateOptions & { readonly reporter: Reporter };

export async function subjectOf(options: Options): Promise<Subject> {
  checkOrigin(options);
  const { support = '', bundle, test } = options;
  if (bundle === undefined) return configured(options, support);
  if (test === undefined)
    throw new InputError(
      'a bundle has learnt all its images, so it needs others. Give them with --test DIR.',
    );
  return bundled(options, bundle, test);
}

async function configured(options: Options, path: string): Promise<Subject> {
  const workspace = await openWorkspace(options);
  const { data, reporter } = workspace;
  const photos = await openPhotos(path, data.settings);
  const classes = supportIn(photos, path);
  const hasOwn = photos.test ?? photos.val;
  if (hasOwn && options.test !== undefined && options.test !== path)
    reporter.warn(`${path} has splits, and only its train split is used.`);
  const heldOut =
    options.test === undefined
      ? hasOwn && heldOutIn(photos, path, classes, reporter)
      : heldOutIn(await openPhotos(options.test, data.settings), options.test, classes, reporter);

  const whole = classes.map(({ images }) => images);
  const [fold] = heldOut ? [] : foldsOf(classes, options.folds ?? USUAL_FOLDS, createRandom(0, 'shape'));
  const task = taskFor(fold?.support ?? whole);
  const tested = heldOut?.queries.flat();
  const { scorers, fit } = await openTrainer(workspace, options, whole, { task, tested });
  if (options.data !== undefined) await pointToTest(workspace, classes, options.data);
  const names = options.scorer === undefined ? defaultNames(workspace) : listOf(options.scorer);
  return {
    classes,
    heldOut,
    names,
    inputs: workspace.inputs,
    lookAlikes: () => lookAlikesFor(workspace, scorers, names[0] ?? AUTO, classes),
    fit,
    warnOfCopies: (tested) => data.warnOfCopies(tested, task.way),
  };
}

function defaultNames(workspace: Workspace): string[] {
  const { scorers = {}, encoders = {} } = workspace.config;
  const plain = autoTypes(workspace.registry).filter(({ rank }) => rank < 0);
  const heads = Object.keys(encoders).flatMap((name) => plain.map(({ type }) => `${type}:${name}`));
  const configured = Object.keys(scorers);
  return [...new Set([defaultScorer(workspace), AUTO, ...(configured.length > 0 ? configured : heads)])];
}

async function pointToTest({ data, reporter }: Workspace, classes: Split, path: string): Promise<void> {
  const { unsplit, test } = await data.dataset();
  const known = new Set(classes.map(({ name }) => classKey(name)));
  const theirs = unsplit ?? test ?? [];
  if (theirs.filter(({ name }) => known.has(classKey(name))).length > theirs.length / 2) {
    reporter.warn(
      `--data names other classes to learn from, and is never tested on, but ${path} has the support's classes. ` +
        'For the accuracy on its images, give it as --test.',
    );
  }
}

async function bundled(options: Options, path: string, test: string): Promise<Subject> {
  const { reporter, maxPerClass, skipDamaged } = options;
  const classifier = await classifierFromBundle(path, options);
  const { classes, parts } = classifier;
  const cache = new Cache(undefined, reporter.warn);
  const [threads, patterns] = [threadsOf(options), await patternsOf({ pattern: options.pattern, test })];
  const settings = { fitSeed: 0, threads, reporter, cache, maxPerClass, skipDamaged, patterns };
  const heldOutScores = async () => parts.knownScores ?? new Float32Array();
  const refit: Fit['refit'] = async (support) => ({ parts, support, heldOutScores, refit });
  return {
    classes,
    heldOut: heldOutIn(await openPhotos(test, settings), test, classes, reporter),
    names: [parts.scorer.name],
    keep: parts.calibration.threshold?.keep,
    inputs: [path],
    lookAlikes: () => ownLookAlikes(classifier),
    fit: refit,
  };
}
