import {
  createRandom,
  type Episode,
  flatten,
  groupSizes,
  type ImageRef,
  InputError,
  type Reporter,
  UnsupportedTaskError,
  writeAtomically,
} from '@fewfold/core';
import { listImages, sourceOf } from '@fewfold/datasets';
import { renderEvaluation } from '@fewfold/report';
import { foldsOf, type Groups, inGroups, scoresNeeded } from '@fewfold/select';
import { findDamaged, type OnnxEncoder } from '@fewfold/vision';
import { checkRejection } from '../classifier/support-classifier.js';
import { warnOfIdle } from '../options/check-options.js';
import { threadsOf } from '../options/common.js';
import { withOneBar } from '../options/reporter.js';
import { imagesIn } from '../workspace/data.js';
import { checkOutputs } from '../workspace/output-paths.js';
import { reasonsOf, type Skipped, skip } from '../workspace/skipped.js';
import type { Evaluation, ScorerEvaluation } from './evaluation.js';
import { findingsOf } from './findings.js';
import { checkFolds, nearCopiesOf, warnOfSharedGroups } from './held-out.js';
import { checkOptions, type EvaluateOptions, USUAL_FOLDS } from './options.js';
import { type ScoredFold, scoreFolds } from './scored-fold.js';
import { subjectOf } from './subject.js';
import { tally, thresholdResults } from './tally.js';

const SHARES = [0.8, 0.9, 0.95, 0.99];

/**
 * Measures scorers on the user's own classes: on held-out images where there are any, else on folds that keep
 * look-alikes together. All scorers answer the same images.
 */
export async function evaluate(given: EvaluateOptions): Promise<Evaluation> {
  const options = checkOptions(given);
  const { reporter, keep, report } = options;
  checkRejection({ keep });
  const seed = options.seed ?? 0;
  const job = withOneBar(reporter);
  const subject = await subjectOf({ ...options, reporter: job });
  const { classes, heldOut } = subject;
  checkOutputs({ '--report': report }, [
    ...subject.inputs,
    options.support,
    options.test,
    options.strangers,
    options.unlabelled,
  ]);
  if (heldOut) warnOfIdle(options, ['folds'], 'with held-out images');
  const strangers = [...(heldOut?.strangers ?? []), ...(await strangersOf(options))];

  const lookAlikes = await subject.lookAlikes();
  if (!lookAlikes && !options.bundle)
    reporter.warn(
      'no encoder here can tell which photos are near-copies, so any that there are will inflate the accuracy. ' +
        '"fewfold init PHOTOS" adds one that can.',
    );
  const whole = { classes: classes.map(({ name }) => name), support: classes.map(({ images }) => images) };
  const episodesWith = (groups?: Groups): Episode[] =>
    heldOut
      ? [{ ...whole, queries: heldOut.queries }]
      : foldsOf(classes, options.folds ?? USUAL_FOLDS, createRandom(seed, 'folds'), groups);
  const episodes = episodesWith(lookAlikes?.groups);
  const queries = classes.map((_, label) => episodes.flatMap((episode) => episode.queries[label]));
  const tested = flatten(queries);
  if (heldOut) warnOfSharedGroups(classes, tested, reporter);
  else checkFolds(classes, queries, reporter, options.maxPerClass);

  const unit = heldOut ? 'held-out images' : `${episodes.length} folds`;
  const progress = job.progress(`${unit} for each scorer`, subject.names.length * episodes.length);
  const foldsFor = async (name: string): Promise<ScoredFold[]> => {
    const run = (all: readonly Episode[], groups?: Groups) =>
      scoreFolds(subject.fit, all, { scorer: name, groups, seed, strangers, progress });
    return run(episodes, lookAlikes?.groups).catch(async (error) => {
      if (heldOut || !lookAlikes?.groups.size || !(error instanceof UnsupportedTaskError)) throw error;
      const folds = await run(episodesWith());
      reporter.warn(
        `"${name}" needs the same number of images of each class, so its folds may separate near-copies. ` +
          'That can inflate its accuracy.',
      );
      return folds;
    });
  };

  const shares = [...new Set([...SHARES, keep ?? subject.keep ?? SHARES[0]])].sort((a, b) => a - b);
  const results: [string, ScorerEvaluation][] = [];
  const skipped: Skipped[] = [];
  let first: ScoredFold[] | undefined;
  try {
    for (const name of subject.names) {
      try {
        const folds = await foldsFor(name);
        const chosen = folds.map(({ scorer }) => scorer.name);
        const shown = await thresholdResults(folds, shares);
        const asked = keep ?? (strangers.length > 0 ? shares[0] : undefined);
        if (asked && !shown.some((each) => each.keep === asked))
          reporter.warn(
            `there are too few images to set the threshold of "${name}" for --keep ${asked}. That takes ` +
              `${scoresNeeded(asked)} support images that can be held out. Add images, or lower --keep.`,
          );
        const { choices } = folds[0].scorer.unguarded;
        results.push([
          name,
          {
            ...tally(folds, classes),
            ...(chosen[0] !== name && { chosen }),
            ...(choices && { choices }),
            keep: shown,
          },
        ]);
        first ??= folds;
      } catch (error) {
        if (options.scorer !== undefined) throw error;
        skipped.push(skip(name, error));
        progress.advance(episodes.length);
      }
    }
  } finally {
    progress.finish();
  }
  if (!first) throw new InputError(`no scorer can run. ${reasonsOf(skipped)}`);

  await subject.warnOfCopies?.(heldOut ? tested : imagesIn(classes));
  const testedGroups = groupSizes(tested).size;
  const sizes = (lists: Episode['support']) =>
    Object.fromEntries(lists.map(({ length }, i) => [classes[i].name, length]));
  const evaluation: Evaluation = {
    version: 1,
    folds: heldOut ? 0 : episodes.length,
    classes: sizes(whole.support),
    ...(lookAlikes && { groups: inGroups(imagesIn(classes), lookAlikes.groups).length }),
    ...(heldOut && { test: sizes(heldOut.queries) }),
    tested: sizes(queries),
    ...(testedGroups < tested.length && { testedGroups }),
    ...(tested.some((image) => sourceOf(image).box) && { boxes: true }),
    ...(heldOut && lookAlikes && { nearCopies: await nearCopiesOf(tested, classes, lookAlikes, reporter) }),
    ...(strangers.length > 0 && { strangers: strangers.length }),
    scorers: Object.fromEntries(results),
    skipped,
    ...(report !== undefined && { report }),
    warnings: reporter.warnings,
  };
  if (report !== undefined) {
    const [encoder] = (await first[0].scorer.encoders()) as OnnxEncoder[];
    const findings = await findingsOf(first, {
      classes,
      groups: lookAlikes?.groups,
      encoder,
      seed,
      reporter,
    });
    writeAtomically(report, await renderEvaluation({ ...evaluation, scorers: results }, findings, reporter));
  }
  return evaluation;
}

async function strangersOf(options: EvaluateOptions & { readonly reporter: Reporter }): Promise<ImageRef[]> {
  const { strangers, skipDamaged, reporter } = options;
  const images = strangers === undefined ? [] : await listImages([strangers], reporter.warn);
  if (!skipDamaged) return images;
  const damaged = await findDamaged(images, threadsOf(options));
  for (const fault of damaged.values()) reporter.warn(`skipping a damaged image: ${fault}`);
  return images.filter((image) => !damaged.has(image));
}
