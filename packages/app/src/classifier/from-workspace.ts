import { embedAhead, fitCalibration, InputError, listSome, recordedState } from '@fewfold/core';
import type { CommonOptions } from '../options/common.js';
import { imagesIn } from '../workspace/data.js';
import type { Workspace } from '../workspace/workspace.js';
import { openSupport, taskFor } from './support.js';
import { SupportClassifier } from './support-classifier.js';

export interface ClassifierOptions extends CommonOptions {
  /** A scorer or an ensemble. It may be left out where the configuration has only one. */
  readonly scorer?: string;
  /** A folder with a folder of images for each class. */
  readonly support: string;
}

/** Builds a scorer from a configuration, calibrates it, and teaches it the support set. */
export async function classifierFromWorkspace(
  workspace: Workspace,
  options: Pick<ClassifierOptions, 'scorer' | 'support'>,
  withThreshold: boolean,
): Promise<SupportClassifier> {
  const configured = Object.keys(workspace.config.scorers ?? {});
  if (options.scorer === undefined && configured.length !== 1) {
    throw new InputError(
      `name a scorer with --scorer. The configuration has ${listSome(configured, 20) || 'none'}.`,
    );
  }
  const classes = await openSupport(options.support, workspace);
  const record = new Map<string, Uint8Array>();
  const task = taskFor(classes.map(({ images }) => images));
  const scorers = workspace.scorers(task, recordedState(workspace.fitted, record));
  const scorer = await scorers.get(options.scorer ?? configured[0]);
  await embedAhead([scorer], imagesIn(classes));
  const calibration = await fitCalibration(scorers, scorer, classes, withThreshold);
  return SupportClassifier.adapt(
    { scorers, scorer, models: workspace.models, fitted: record, calibration },
    classes,
  );
}
