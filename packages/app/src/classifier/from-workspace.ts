import { type FittedState, once, type Scorers, type Split, SupportFolds } from '@fewfold/core';
import type { CommonOptions } from '../options/common.js';
import type { Workspace } from '../workspace/workspace.js';
import { AUTO, candidatesOf, choose, isAuto } from './auto.js';
import { NamedLearner } from './learner.js';
import { firstEncoder, likenessOf } from './likeness.js';
import { openSupport, taskFor } from './support.js';
import { checkRejection, type SupportClassifier } from './support-classifier.js';
import { teach, type Wanted } from './teach.js';

export interface ClassifierOptions extends CommonOptions {
  /** A scorer or an ensemble. Default: `auto`, or the configuration's scorer where it has only one. */
  readonly scorer?: string;
  /** A folder with a folder of images for each class. */
  readonly support: string;
}

/** The classifier that a configuration's scorer, or `auto`'s choice, makes of a support set. */
export async function classifierFromWorkspace(
  workspace: Workspace,
  {
    scorer: asked,
    support,
    keep,
  }: Pick<ClassifierOptions, 'scorer' | 'support'> & { readonly keep?: number },
  wanted: Omit<Wanted, 'keep'>,
): Promise<SupportClassifier> {
  checkRejection({ keep });
  const { config, fitSeed } = workspace;
  const classes = await openSupport(support, workspace);
  const images = classes.map((each) => each.images);
  const folds = once(async () => {
    const encoder = await firstEncoder(config, workspace.models);
    return new SupportFolds(classes, fitSeed, encoder && (await likenessOf(encoder, classes)).groups);
  });
  const task = taskFor(images);
  const { name } = await learnerOf(
    asked ?? defaultScorer(workspace),
    workspace.scorers(task),
    workspace,
    classes,
    folds,
  );

  // Made anew, so that a bundle holds nothing of the candidates that were passed over.
  const { models, scorers: scorersFor } = wanted.forBundle ? await workspace.composeAnew() : workspace;
  const scorersWith = (fitted: FittedState) => scorersFor(task, fitted);
  return teach({ name, models, scorersWith, fitted: workspace.fitted, classes, folds }, { ...wanted, keep });
}

export function defaultScorer({ config }: Workspace): string {
  const configured = Object.keys(config.scorers ?? {});
  return configured.length === 1 ? configured[0] : AUTO;
}

/** What a name stands for, on this support set. */
export async function learnerOf(
  name: string,
  scorers: Scorers,
  { fitted }: Workspace,
  classes: Split,
  folds: () => Promise<SupportFolds>,
): Promise<NamedLearner> {
  const named = (each: string) => new NamedLearner(each, scorers, fitted);
  if (!isAuto(name, scorers)) return named(name);
  const support = classes.map(({ images }) => images);
  return choose(candidatesOf(name, scorers).map(named), support, await folds());
}
