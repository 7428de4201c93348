// What the user should know about the planned runs, before any test episode is scored.
import { warnOfIdle } from '../options/check-options.js';
import type { Workspace } from '../workspace/workspace.js';
import type { EpisodeSet } from './episode-sets.js';
import type { CheckedOptions } from './options.js';
import { everyScorer, type PlannedRun } from './planned-run.js';

export async function warnOfFaults(
  { reporter, data }: Workspace,
  options: CheckedOptions,
  planned: readonly PlannedRun[],
): Promise<void> {
  if (planned.every(({ plan }) => plan.ensembles.length === 0))
    warnOfIdle(options, ['fusion', 'each'], 'with no plug-in to fuse');
  if (!(await Promise.all(planned.map(usesValidation))).includes(true))
    warnOfIdle(options, ['validationEpisodes'], 'here, since nothing is fitted on val episodes');
  const names = planned.flatMap(({ plan }) => plan.scorers.map(({ name }) => name));
  for (const name of Object.keys(options.displayNames ?? {}).filter((name) => !names.includes(name)))
    reporter.warn(`--display-name ${name} has no effect: no scorer of that name was run.`);

  for (const run of planned) {
    await warnOfSmallVal(run);
    if (run.set.ranges) warnOfByShot(run);
  }
  const sets = planned.map(({ set }) => set);
  for (const target of new Set(sets.map(({ target }) => target))) {
    const own = sets.filter((set) => set.target === target);
    await data.warnOfCopies([...new Set(own.flatMap((set) => set.images()))], own[0].shape.way);
  }
}

async function usesValidation({ plan, scorers }: PlannedRun): Promise<boolean> {
  const family = await everyScorer(plan);
  const isFitted =
    plan.ensembles.some(({ model, temperatures }) => model.fusion.parameters.length > 0 || temperatures) ||
    family.some(
      ({ fusion, trace }) =>
        fusion?.parameters.length || trace.inputs.some(({ kind }) => kind === 'episodes'),
    );
  return isFitted && (await scorers.validator.validation()) !== undefined;
}

/** It comes before the planning, which fails where a fusion rule that was asked for cannot be fitted. */
export async function warnOfCappedVal(
  { reporter, scorers }: Workspace,
  { maxPerClass = Number.POSITIVE_INFINITY }: CheckedOptions,
  sets: readonly EpisodeSet[],
): Promise<void> {
  for (const { shape } of sets) {
    const { shot, query } = shape;
    if (maxPerClass > shot || !(await scorers(shape).host.resources.split('val'))) continue;
    reporter.warn(
      `--max-per-class ${maxPerClass} leaves too few val images to fit anything for ${shot}-shot tasks. Raise it to ${shot + query}.`,
    );
  }
}

async function warnOfSmallVal({ plan, scorers: { validator, host } }: PlannedRun): Promise<void> {
  const { task, reporter } = host;
  if (!plan.ensembles.some(({ model }) => model.fusion.parameters.length > 0)) return;
  const way = (await validator.validation())?.shape.way ?? task.way;
  if (way < task.way)
    reporter.warn(`val has only ${way} usable classes, so fusion is fitted on ${way}-way episodes.`);
}

function warnOfByShot({ plan, scorers }: PlannedRun): void {
  const { config, reporter, task } = scorers.host;
  for (const [name, { byShot }] of Object.entries(config.scorers ?? {})) {
    if (byShot && plan.scorers.some((each) => each.name === name))
      reporter.warn(
        `"${name}" has "byShot", and uses its ${task.shot}-shot settings for tasks of every shot.`,
      );
  }
}
