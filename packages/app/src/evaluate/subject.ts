// What is evaluated: the scorers of a configuration on a support set, or a bundle.
import {
  createRandom,
  type Episode,
  type ImageRef,
  InputError,
  type Reporter,
  type Split,
} from '@fewfold/core';
import { foldsOf, type Groups } from '@fewfold/select';
import { Cache, type OnnxEncoder } from '@fewfold/vision';
import { AUTO, autoTypes, isAuto } from '../classifier/auto.js';
import { fitClassifier } from '../classifier/fit.js';
import { classifierFromBundle } from '../classifier/from-bundle.js';
import { defaultScorer } from '../classifier/from-workspace.js';
import { classesOf } from '../classifier/learner.js';
import { afterScorer, firstEncoder, ownEncoder } from '../classifier/look-alikes.js';
import { Sources } from '../classifier/source.js';
import { classKey, openPhotos, supportIn, taskFor } from '../classifier/support.js';
import { openUnlabelled } from '../label/unlabelled.js';
import { warnOfIdle } from '../options/check-options.js';
import { listOf, threadsOf, wholeNumber } from '../options/common.js';
import { patternsOf } from '../options/pattern.js';
import { imagesIn } from '../workspace/data.js';
import { openWorkspace, type Workspace } from '../workspace/workspace.js';
import { type HeldOut, heldOutIn } from './held-out.js';
import { type EvaluateOptions, foldCountOf } from './options.js';
import type { Fit } from './scored-fold.js';

export interface Subject {
  readonly classes: Split;
  readonly heldOut?: HeldOut;
  /** The first is the one that `predict` would use, unless they were named. */
  readonly names: readonly string[];
  /** It finds the look-alikes. */
  readonly encoder?: OnnxEncoder;
  /** The share that a bundle was made to keep. */
  readonly keep?: number;
  /** Files that no output may replace. */
  readonly inputs: readonly string[];
  fit(name: string, support: Episode['support'], groups?: Groups): Promise<Fit>;
  warnOfCopies?(tested: readonly ImageRef[]): Promise<void>;
}

type Options = EvaluateOptions & { readonly reporter: Reporter };

export async function subjectOf(options: Options): Promise<Subject> {
  const { support, bundle, scorer, test } = options;
  if (bundle === undefined) {
    if (support !== undefined) return configured(options, support);
    throw new InputError(
      'give the classes with --support DIR, which may hold train/ and test/ folders of them, or a --bundle.',
    );
  }
  if (support !== undefined || scorer !== undefined)
    throw new InputError(
      'a bundle has its own scorer and classes, so --scorer and --support cannot be given with it.',
    );
  if (test === undefined)
    throw new InputError(
      'a bundle has learnt all its images, so it needs others. Give them with --test DIR.',
    );
  return bundled(options, bundle, test);
}

async function configured(options: Options, path: string): Promise<Subject> {
  const workspace = await openWorkspace(options);
  const { config, data, reporter, models } = workspace;
  const photos = await openPhotos(path, data.settings);
  const classes = supportIn(photos, path);
  const hasOwn = photos.test ?? photos.val;
  if (hasOwn && options.test !== undefined && options.test !== path)
    reporter.warn(`${path} has splits, and only its train split is used.`);
  const heldOut =
    options.test === undefined
      ? hasOwn && heldOutIn(photos, path, classes, reporter)
      : heldOutIn(await openPhotos(options.test, data.settings), options.test, classes, reporter);

  const tested = heldOut?.queries.flat() ?? [];
  data.leaveOut([...imagesIn(classes), ...tested]);
  const unlabelled = await openUnlabelled(workspace, { ...options, support: path }, classes, tested);
  if (options.data !== undefined) await pointToTest(workspace, classes, options.data);

  const [fold] = heldOut ? [] : foldsOf(classes, foldCountOf(options), createRandom(0, 'shape'));
  const sources = new Sources(workspace, taskFor(fold?.support ?? classes.map(({ images }) => images)));
  const { scorers } = sources.plain;
  const names = options.scorer === undefined ? defaultNames(workspace) : listOf(options.scorer);
  const encoder = await firstEncoder(config, models);
  return {
    classes,
    heldOut,
    names,
    encoder: encoder && names.length > 0 ? afterScorer(encoder, scorers, names[0]) : encoder,
    inputs: workspace.inputs,
    warnOfCopies: (tested) => data.warnOfCopies(tested, scorers.host.task.way),
    async fit(name, support, together) {
      const groups = async () => together;
      const source = options.fast
        ? await sources.fastest(classesOf(support), { scorer: name, groups })
        : sources.plain;
      const fit = (scorer: string, images: Episode['support'], knownScores?: boolean) =>
        fitClassifier(source, classesOf(images), { scorer, groups, knownScores, unlabelled });
      // Folds take their thresholds from each other's answers, unless `auto` chooses differently in them.
      const { scorer, knownScores } = await fit(
        name,
        support,
        heldOut !== undefined || isAuto(name, scorers),
      );
      return {
        name: scorer.name,
        async scorerFor(images) {
          const own = images === support ? scorer : (await fit(scorer.name, images)).scorer;
          return unlabelled ? { ...own, model: unlabelled.joinedTo(own.model) } : own;
        },
        knownScores: async () => knownScores ?? (await fit(scorer.name, support, true)).knownScores ?? [],
      };
    },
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
  warnOfIdle(options, ['config', 'data', 'fitSeed', 'cacheDir', 'fast', 'unlabelled'], 'on a bundle');
  const { reporter, maxPerClass, skipDamaged } = options;
  if (maxPerClass !== undefined) wholeNumber('max-per-class', maxPerClass, 1);
  const { classes, parts } = await classifierFromBundle(path, options);
  const { scorer, knownScores, calibration } = parts;
  const cache = new Cache(undefined, reporter.warn);
  const [threads, patterns] = [threadsOf(options), await patternsOf({ pattern: options.pattern, test })];
  const settings = { fitSeed: 0, threads, reporter, cache, maxPerClass, skipDamaged, patterns };
  const fit = {
    name: scorer.name,
    scorerFor: async () => scorer,
    knownScores: async () => knownScores ?? [],
  };
  return {
    classes,
    heldOut: heldOutIn(await openPhotos(test, settings), test, classes, reporter),
    names: [scorer.name],
    encoder: classes.length > 1 ? await ownEncoder(parts) : undefined,
    keep: calibration.threshold?.keep,
    inputs: [path],
    fit: async () => fit,
  };
}
