import { entryOf, InputError, once, unknownName } from '@fewfold/core';
import { openUnlabelled } from '../label/unlabelled.js';
import { flag, text } from '../options/check-options.js';
import { COMMON, type CommonOptions } from '../options/common.js';
import { imagesIn } from '../workspace/data.js';
import type { Workspace } from '../workspace/workspace.js';
import { AUTO } from './auto.js';
import { type FitOptions, fitClassifier } from './fit.js';
import { afterScorer, firstEncoder, lookAlikesIn } from './look-alikes.js';
import { fastest, sourcesOf } from './source.js';
import { openSupport, taskFor } from './support.js';
import { checkRejection, SupportClassifier } from './support-classifier.js';

export interface ClassifierOptions extends CommonOptions {
  /** A scorer or an ensemble. Default: the configuration's `default`, or its only scorer, or else `auto`. */
  readonly scorer?: string;
  /** A folder with a folder of images for each class. */
  readonly support: string;
  /** A pile of photos. Those that `support` does not list join it, under their predicted classes. */
  readonly unlabelled?: string;
  /** Takes the cheapest form of the encoder that the support set's folds find about as good. */
  readonly fast?: boolean;
}

export const CLASSIFIER = { ...COMMON, scorer: text, support: text, unlabelled: text, fast: flag };

/** The classifier that a configuration's scorer, or `auto`'s choice, makes of a support set. */
export async function classifierFromWorkspace(
  workspace: Workspace,
  options: ClassifierOptions & Pick<FitOptions, 'calibrate' | 'keep'>,
  forBundle = false,
): Promise<SupportClassifier> {
  const { scorer = defaultScorer(workspace), calibrate, keep } = options;
  checkRejection({ keep });
  const classes = await openSupport(options.support, workspace);
  const support = classes.map(({ images }) => images);
  workspace.data.leaveOut(imagesIn(classes));
  const enlarge = await openUnlabelled(workspace, options, support);
  const sources = sourcesOf(workspace, taskFor(support), forBundle);
  const plain = await sources();
  const groups = once(async () => {
    const encoder = await firstEncoder(workspace);
    return encoder && (await lookAlikesIn(afterScorer(encoder, plain.scorers, scorer), classes)).groups;
  });
  const fitting = { scorer, groups, calibrate, keep, enlarge };
  const source = options.fast ? await fastest(workspace, sources, support, fitting) : plain;
  const fit = await fitClassifier(source, support, fitting);
  const enlarged = classes.map(({ name }, label) => ({ name, images: fit.support[label] }));
  return SupportClassifier.adapt(fit.parts, enlarged);
}

export function defaultScorer({ config, path }: Workspace): string {
  const [only, ...others] = Object.keys(config.scorers ?? {});
  const name = config.default ?? (only !== undefined && others.length === 0 ? only : AUTO);
  if (name === AUTO || name.includes(':') || entryOf(config.scorers, name)) return name;
  throw new InputError(
    `${path}, "default": ${unknownName('scorer', name, Object.keys(config.scorers ?? {}))}`,
  );
}
