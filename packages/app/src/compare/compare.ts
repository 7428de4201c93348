import {
  type Comparison,
  type ComparisonRun,
  createRandom,
  type EpisodeObserver,
  embedAhead,
  flatten,
  InputError,
  runComparison,
  type Scorers,
} from '@fewfold/core';
import { writeEpisodes } from '@fewfold/vision';
import { warnOfIdle } from '../options/check-options.js';
import { openWorkspace, type Workspace } from '../workspace/workspace.js';
import { type EpisodeSet, episodeSets } from './episode-sets.js';
import { planRun } from './lineup.js';
import { type CompareOptions, checkOptions } from './options.js';
import { checkOutputsOf, withOutputs } from './outputs.js';
import type { PlannedRun } from './planned-run.js';
import { checkSaveAs, saveEnsemble } from './save-as.js';
import { type Selection, selectionOf } from './selection.js';

/** Scores baselines, plug-ins and their ensembles on the same test episodes, and measures each paired gain. */
export async function compare(given: CompareOptions = {}): Promise<Comparison> {
  const options = checkOptions(given);
  const { minGain, saveEpisodes } = options;
  if (minGain !== undefined && !(Math.abs(minGain) < 1)) {
    throw new InputError(`min-gain is a fraction, so 0.02 means two points. ${minGain} is out of range.`);
  }
  const workspace = await openWorkspace(options);
  const selection = selectionOf(workspace, options);
  checkOutputsOf(workspace, options);
  checkSaveAs(workspace, options, selection);
  const sets = await episodeSets(workspace, options);
  if (saveEpisodes !== undefined)
    writeEpisodes(
      saveEpisodes,
      sets.flatMap((set) => [...set]),
    );

  const planned: PlannedRun[] = [];
  for (const set of sets) planned.push(await planFor(workspace, set, selection));
  if (planned.every(({ plan }) => plan.ensembles.length === 0))
    warnOfIdle(options, ['fusion'], 'with no plug-in to fuse');
  const tested = new Set(flatten(sets.map((set) => set.images())));
  await workspace.data.warnOfCopies([...tested], sets[0].shape.way);
  const save = options.saveAs === undefined ? undefined : saveEnsemble(workspace, options, planned);
  return withOutputs(workspace, options, planned, async (observers) => {
    const runs: ComparisonRun[] = [];
    for (const [i, run] of planned.entries()) runs.push(await measure(workspace, run, observers[i]));
    await save?.();
    const { seed, fitSeed, reporter } = workspace;
    const gate = minGain === undefined ? {} : { gate: { minGain, passed: reaches(runs, minGain) } };
    return {
      version: 1,
      runs,
      seed,
      fitSeed,
      ...gate,
      ...(save && { savedAs: options.saveAs }),
      warnings: [...reporter.warnings],
    };
  });
}

async function planFor(workspace: Workspace, set: EpisodeSet, selection: Selection): Promise<PlannedRun> {
  const scorers = workspace.scorers(set.shape);
  const [trial] = set;
  const plan = await planRun(scorers, selection, trial);
  if (plan.ensembles.some(({ model }) => model.fusion.parameters.length > 0)) await warnOfLowerWay(scorers);
  return { set, scorers, plan };
}

async function measure(
  { reporter, seed }: Workspace,
  { set, plan }: PlannedRun,
  observers: readonly EpisodeObserver[],
): Promise<ComparisonRun> {
  await embedAhead(plan.built, set.images());
  const random = createRandom(seed, 'query order');
  const { episodes, classes, ...results } = await runComparison(plan, set, {
    ...reporter,
    count: set.count,
    random,
    observers,
  });
  return { ...set.shape, episodes, classes, skipped: plan.skipped, ...results };
}

async function warnOfLowerWay({ validator, host }: Scorers): Promise<void> {
  const { task } = host;
  const way = (await validator.validation())?.shape.way ?? task.way;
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
