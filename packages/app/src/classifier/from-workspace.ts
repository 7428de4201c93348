import { entryOf, InputError, once, unknownName } from '@fewfold/core';
import { openUnlabelled } from '../label/unlabelled.js';
import type { CommonOptions } from '../options/common.js';
import { imagesIn } from '../workspace/data.js';
import type { Workspace } from '../workspace/workspace.js';
import { AUTO } from './auto.js';
import { fitClassifier } from './fit.js';
import { afterScorer, firstEncoder, lookAlikesIn } from './look-alikes.js';
import { Sources } from './source.js';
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

/** The classifier that a configuration's scorer, or `auto`'s choice, makes of a support set. */
export async function classifierFromWorkspace(
  workspace: Workspace,
  {
    scorer = defaultScorer(workspace),
    support,
    unlabelled: pile,
    keep,
    fast,
  }: Pick<ClassifierOptions, 'scorer' | 'support' | 'unlabelled' | 'fast'> & { readonly keep?: number },
  { reject, forBundle }: { readonly reject: boolean; readonly forBundle?: boolean },
): Promise<SupportClassifier> {
  checkRejection({ keep });
  const { config, data, models } = workspace;
  const classes = await openSupport(support, workspace);
  data.leaveOut(imagesIn(classes));
  const unlabelled = await openUnlabelled(workspace, { unlabelled: pile, support }, classes);
  const sources = new Sources(workspace, taskFor(classes.map(({ images }) => images)), forBundle);
  const groups = once(async () => {
    const encoder = await firstEncoder(config, models);
    return (
      encoder && (await lookAlikesIn(afterScorer(encoder, sources.plain.scorers, scorer), classes)).groups
    );
  });
  const source = fast ? await sources.fastest(classes, { scorer, groups }) : sources.plain;
  const parts = await fitClassifier(source, classes, {
    scorer,
    groups,
    calibrate: reject ? 'threshold' : 'scale',
    keep,
    knownScores: forBundle,
    unlabelled,
  });
  const enlarged = unlabelled?.enlarged(classes.map(({ images }) => images));
  return SupportClassifier.adapt(parts, enlarged?.map((images, i) => ({ ...classes[i], images })) ?? classes);
}

export function defaultScorer({ config, path }: Workspace): string {
  const [only, ...others] = Object.keys(config.scorers ?? {});
  const name = config.default ?? (only !== undefined && others.length === 0 ? only : AUTO);
  if (name === AUTO || name.includes(':') || entryOf(config.scorers, name)) return name;
  throw new InputError(
    `${path}, "default": ${unknownName('scorer', name, Object.keys(config.scorers ?? {}))}`,
  );
}
