import { decisive, ENSEMBLE, InputError, listSome, type ScorerConfig } from '@fewfold/core';
import { editConfig, pathFrom, withAdditions } from '../workspace/configuration.js';
import { checkOutputs } from '../workspace/output-paths.js';
import type { Plan, PlannedRun } from './lineup.js';
import type { Experiment } from './options.js';

/** Finds what would stop `--save-as`, as far as that shows before anything is fitted. */
export function checkSaveAs({ path }: Experiment, name: string, baselines: readonly string[] = []): void {
  requireOne(baselines);
  withAdditions(path, { scorers: { [name]: { type: ENSEMBLE } } }, true);
  checkOutputs({ '--config': path }, []);
}

/** Checks that the runs have one ensemble to save, and returns the function that writes it. */
export function saveEnsemble(
  experiment: Experiment,
  name: string,
  runs: readonly PlannedRun[],
): () => Promise<void> {
  const { path, config, fitSeed, reporter, options } = experiment;
  const { force, maxPerClass } = options;
  const plans = new Set(runs.map(({ plan }) => plan));
  const byShot = [...plans].map((plan) => ({
    ...judgedIn(plan),
    fit: { ...plan.scope.host.task, fitSeed, ...(maxPerClass && { maxPerClass }) },
  }));
  if (new Set(byShot.map(({ fit }) => fit.shot)).size < byShot.length) {
    throw new InputError(
      '--save-as keeps one ensemble for each shot, and these episodes have several ways at one shot.',
    );
  }
  if (byShot.some(({ members }) => members.some((member) => member.split(':').includes(name)))) {
    throw new InputError(
      `--save-as cannot take the name "${name}", which the ensemble's members use. Choose another.`,
    );
  }
  const [most, ...fewer] = byShot.sort((a, b) => b.fit.shot - a.fit.shot);
  const entry: ScorerConfig = {
    type: ENSEMBLE,
    ...most,
    ...(fewer.length > 0 && { byShot: Object.fromEntries(fewer.map((each) => [each.fit.shot, each])) }),
  };
  const data = options.data === undefined ? undefined : pathFrom(path, options.data);
  if (data !== undefined && config.data !== undefined && data !== config.data) {
    reporter.warn(
      `"${name}" was fitted on --data, and the configuration keeps another dataset. Give predict and bundle that --data too.`,
    );
  }
  const additions = { data, scorers: { [name]: entry }, default: name };
  withAdditions(path, additions, force);
  return () => editConfig(path, additions, force);
}

/** The ensemble that the verdict is about. */
function judgedIn({ ensembles }: Plan): { members: string[]; fusion: string } {
  const judged = decisive(
    ensembles
      .filter(({ isControl }) => !isControl)
      .map((each) => ({ ...each, fusion: each.model.fusion.name })),
  );
  if (judged.length === 0)
    throw new InputError('--save-as has nothing to save: no plug-in was fused with a baseline.');
  requireOne(judged.map(({ baseline }) => baseline));
  const [{ baseline, with: plugins, fusion }] = judged;
  return { members: [baseline, ...plugins], fusion };
}

function requireOne(baselines: readonly string[]): void {
  if (baselines.length <= 1) return;
  throw new InputError(`--save-as saves one ensemble. Name one --baseline, of ${listSome(baselines, 20)}.`);
}
