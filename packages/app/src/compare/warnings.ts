// What the user should know about the planned runs, before any test episode is scored.
import { groupBy } from '@fewfold/core';
import { warnOfIdle } from '../options/check-options.js';
import type { EpisodeSet } from './episode-sets.js';
import { fittingInputsOf, type Plan, type PlannedRun } from './lineup.js';
import type { Experiment } from './options.js';

export async function warnOfFaults(experiment: Experiment, planned: readonly PlannedRun[]): Promise<void> {
  const { options, reporter, data } = experiment;
  const plans = planned.map(({ plan }) => plan);
  if (plans.every(({ ensembles }) => ensembles.length === 0))
    warnOfIdle(options, ['fusion', 'each'], 'with no plug-in to fuse');
  if (!(await Promise.all(plans.map(usesValidation))).includes(true))
    warnOfIdle(options, ['validationEpisodes'], 'here, since nothing is fitted on val episodes');
  const names = plans.flatMap(({ scorers }) => scorers.map(({ name }) => name));
  for (const name of Object.keys(options.displayNames ?? {})) {
    if (names.includes(name)) continue;
    reporter.warn(`--display-name ${name} has no effect: no scorer of that name was run.`);
  }

  for (const { set, plan } of planned) {
    await warnOfSmallVal(plan);
    if (set.ranges) warnOfByShot(plan);
  }
  const sets = planned.map(({ set }) => set);
  for (const own of groupBy(sets, ({ target }) => target).values()) {
    const images = new Set(own.flatMap((set) => set.images()));
    await data.warnOfCopies([...images], own[0].shape.way);
  }
}

async function usesValidation(plan: Plan): Promise<boolean> {
  const isFitted =
    plan.ensembles.some(({ temperatures }) => temperatures) ||
    (await fittingInputsOf(plan)).some(({ kind }) => kind === 'episodes');
  return isFitted && (await plan.scope.validator.validation()) !== undefined;
}

/** It comes before the planning, which fails where a fusion rule that was asked for cannot be fitted. */
export async function warnOfCappedVal(
  { options, data, reporter }: Experiment,
  sets: readonly EpisodeSet[],
): Promise<void> {
  const { maxPerClass = Number.POSITIVE_INFINITY } = options;
  for (const { shape } of sets) {
    const { way, shot, query } = shape;
    if (maxPerClass > shot || !(await data.splitsIfAny(way)).val) continue;
    reporter.warn(
      `--max-per-class ${maxPerClass} leaves too few val images to fit anything for ${shot}-shot tasks. Raise it to ${shot + query}.`,
    );
  }
}

async function warnOfSmallVal({ ensembles, scope }: Plan): Promise<void> {
  const { task, reporter } = scope.host;
  if (!ensembles.some(({ model }) => model.fusion.parameters.length > 0)) return;
  const way = (await scope.validator.validation())?.shape.way ?? task.way;
  if (way < task.way)
    reporter.warn(`val has only ${way} usable classes, so fusion is fitted on ${way}-way episodes.`);
}

function warnOfByShot({ scorers, scope }: Plan): void {
  const { config, reporter, task } = scope.host;
  for (const { name } of scorers) {
    if (!config.scorers?.[name]?.byShot) continue;
    reporter.warn(`"${name}" has "byShot", and uses its ${task.shot}-shot settings for tasks of every shot.`);
  }
}
