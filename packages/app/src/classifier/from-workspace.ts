import {
  type Config,
  entryOf,
  type ImageRef,
  InputError,
  memo,
  once,
  type Scorers,
  type TaskShape,
  unknownName,
} from '@fewfold/core';
import { openUnlabelled } from '../label/unlabelled.js';
import type { CommonOptions } from '../options/common.js';
import { flag, type OptionsOf, text } from '../options/rules.js';
import type { Workspace } from '../workspace/workspace.js';
import { AUTO } from './auto.js';
import { fastest } from './fast.js';
import { type Fit, type FitOptions, fitClassifier, type ScorerSource, type Support } from './fit.js';
import { lookAlikesFor } from './look-alikes.js';
import { openSupport, taskFor } from './support.js';
import { checkRejection, SupportClassifier } from './support-classifier.js';

export const CLASSIFIER = {
  /** A scorer or an ensemble. Default: the configuration's `default`, or its only scorer, or else `auto`. */
  scorer: text,
  /** A folder with a folder of images for each class. */
  support: text,
  /** A pile of photos. Those that `support` does not list join it, under their predicted classes. */
  unlabelled: text,
  /** Takes the cheapest form of the encoder that the support set's folds find about as good. */
  fast: flag,
};

export interface ClassifierOptions extends CommonOptions, OptionsOf<typeof CLASSIFIER, 'support'> {}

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
  const trainer = await openTrainer(workspace, options, support, { task: taskFor(support), forBundle });
  const groups = once(async () => (await lookAlikesFor(workspace, trainer.scorers, scorer, classes))?.groups);
  const fit = await trainer.fit(support, { scorer, groups, calibrate, keep });
  const enlarged = classes.map(({ name }, label) => ({ name, images: fit.support[label] }));
  return SupportClassifier.adapt(fit.parts, enlarged);
}

/** Fits a configuration's scorers for the user's photos, or for a part of them. */
export interface Trainer {
  readonly scorers: Scorers;
  fit(support: Support, options: FitOptions): Promise<Fit>;
}

interface Purpose {
  readonly task: TaskShape;
  /** Held-out photos, from which nothing may learn. */
  readonly tested?: readonly ImageRef[];
  readonly forBundle?: boolean;
}

export async function openTrainer(
  workspace: Workspace,
  options: Omit<Partial<ClassifierOptions>, 'scorer'>,
  whole: Support,
  { task, tested = [], forBundle }: Purpose,
): Promise<Trainer> {
  workspace.data.leaveOut([...whole.flat(), ...tested]);
  const enlarge = await openUnlabelled(workspace, options, whole, tested);
  const open = async (config?: Config): Promise<ScorerSource> => {
    const { scorers, models } = config ? await workspace.composeAnew(config) : workspace;
    const anew = () => open(config ?? workspace.config);
    return { scorers: scorers(task), models, ...(forBundle && { anew }) };
  };
  const plain = await open();
  const opened = new Map<string, Promise<ScorerSource>>();
  const openOnce = (config: Config) => memo(opened, JSON.stringify(config), () => open(config));
  return {
    scorers: plain.scorers,
    async fit(support, fitting) {
      const source = options.fast ? await fastest(plain, openOnce, support, fitting) : plain;
      return fitClassifier(source, support, { ...fitting, enlarge });
    },
  };
}

export function defaultScorer({ config, path }: Workspace): string {
  const [only, ...others] = Object.keys(config.scorers ?? {});
  const name = config.default ?? (only !== undefined && others.length === 0 ? only : AUTO);
  if (name === AUTO || name.includes(':') || entryOf(config.scorers, name)) return name;
  throw new InputError(
    `${path}, "default": ${unknownName('scorer', name, Object.keys(config.scorers ?? {}))}`,
  );
}
