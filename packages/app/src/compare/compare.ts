import {
  type Comparison,
  type ComparisonRun,
  createRandom,
  type EpisodeObserver,
  flatten,
  InputError,
  runComparison,
  type Scorers,
} from '@fewfold/core';
import { writeEpisodes } from '@fewfold/vision';
import { checkOptions } from '../check-options.js';
import { type CommonOptions, listOf, type Names } from '../workspace/options.js';
import { openWorkspace, type Workspace } from '../workspace/workspace.js';
import { type EpisodeOptions, type EpisodeSet, episodeSets } from './episode-sets.js';
import { planRun, type Wishes } from './lineup.js';
import { checkOutputsOf, type OutputOptions, withOutputs } from './outputs.js';
import type { PlannedRun } from './planned-run.js';

export interface CompareOptions extends CommonOptions, EpisodeOptions, OutputOptions {
  /** Default: every baseline that can run the task. */
  readonly baseline?: Names;
  /** Fused together with each baseline. `auto` chooses on `val`. Default: every plug-in that can run the task. */
  readonly with?: Names;
  /** Default: `mean`, and `calibrated` where there is a `val`. */
  readonly fusion?: Names;
  /** A fraction. `gate.passed` says whether the lower end of every ensemble's class interval reaches it. */
  readonly minGain?: number;
}

/** Scores baselines, plug-ins and their ensembles on the same test episodes, and measures each paired gain. */
export async function compare(options: CompareOptions = {}): Promise<Comparison> {
  checkOptions(options);
  const { minGain, saveEpisodes } = options;
  if (minGain !== undefined && !(Math.abs(minGain) < 1)) {
    throw new InputError(`min-gain is a fraction, so 0.02 means two points. ${minGain} is out of range.`);
  }
  const workspace = await openWorkspace(options);
  const wishes = wishesOf(workspace, options);
  checkOutputsOf(workspace, options);
  const sets = await episodeSets(workspace, options);
  if (saveEpisodes !== undefined)
    writeEpisodes(
      saveEpisodes,
      sets.flatMap((set) => [...set]),
    );

  const planned: PlannedRun[] = [];
  for (const set of sets) planned.push(await planFor(workspace, set, wishes));
  const tested = new Set(flatten(sets.map((set) => set.images())));
  await workspace.data.warnOfCopies([...tested], sets[0].shape.way);
  return withOutputs(workspace, options, planned, async (observers) => {
    const runs: ComparisonRun[] = [];
    for (const [i, run] of planned.entries()) runs.push(await measure(workspace, run, observers[i]));
    const { seed, fitSeed, reporter } = workspace;
    const gate = minGain === undefined ? {} : { gate: { minGain, passed: reaches(runs, minGain) } };
    return { version: 1, runs, seed, fitSeed, ...gate, warnings: [...reporter.warnings] };
  });
}

async function planFor(workspace: Workspace, set: EpisodeSet, wishes: Wishes): Promise<PlannedRun> {
  const scorers = workspace.scorers(set.shape);
  const [trial] = set;
  const plan = await planRun(scorers, wishes, trial);
  if (plan.ensembles.some(({ fusion }) => fusion.parameters.length > 0)) await warnOfLowerWay(scorers);
  return { set, scorers, plan };
}

async function measure(
  { reporter, seed }: Workspace,
  { set, scorers, plan }: PlannedRun,
  observers: readonly EpisodeObserver[],
): Promise<ComparisonRun> {
  await scorers.prepare(plan.built, set.images());
  const random = createRandom(seed, 'query order');
  const { episodes, classes, ...results } = await runComparison(plan, set, {
    ...reporter,
    count: set.count,
    random,
    observers,
  });
  return { ...set.shape, episodes, classes, skipped: plan.skipped, ...results };
}

/** Checks every name before any work is done. */
function wishesOf(workspace: Workspace, options: CompareOptions): Wishes {
  const [baselines, plugins, fusions] = [options.baseline, options.with, options.fusion].map((names) =>
    names === undefined ? undefined : listOf(names),
  );
  const auto = plugins?.includes('auto');
  if (auto && plugins?.length !== 1)
    throw new InputError('"auto" chooses the plug-ins itself, so name no others with it.');
  if (fusions?.length === 0) throw new InputError('name at least one fusion rule.');
  const scorers = workspace.scorers({ way: 0, shot: 0, query: 0 });
  for (const name of [...(baselines ?? []), ...(auto ? [] : (plugins ?? []))]) scorers.recipe(name);
  for (const name of fusions ?? []) workspace.registry.fusionRule(name);
  return { baselines, plugins: auto ? 'auto' : plugins, fusions };
}

async function warnOfLowerWay({ fusions, task, host }: Scorers): Promise<void> {
  const way = (await fusions.validation())?.shape.way ?? task.way;
  if (way < task.way)
    host.reporter.warn(`val has only ${way} usable classes, so fusion is fitted on ${way}-way episodes.`);
}

/** With no ensemble there is no gain, so the gate fails. */
function reaches(runs: readonly ComparisonRun[], minGain: number): boolean {
  return runs.every(
    ({ ensembles }) =>
      ensembles.length > 0 && ensembles.every(({ gain, gainClassCi95 }) => gain - gainClassCi95 >= minGain),
  );
}
