import {
  type Comparison,
  type ComparisonRun,
  createRandom,
  type EpisodeObserver,
  embedAhead,
  entryOf,
  flatten,
  InputError,
  runComparison,
  type Scorers,
  summaryOf,
} from '@fewfold/core';
import { writeEpisodes } from '@fewfold/vision';
import { openFeatureWorkspace, withDefaultBaseline } from '../features/workspace.js';
import { warnOfIdle } from '../options/check-options.js';
import { openWorkspace, type Workspace } from '../workspace/workspace.js';
import { type EpisodeSet, episodeSets } from './episode-sets.js';
import { planRun } from './lineup.js';
import { type CompareOptions, checkOptions } from './options.js';
import { checkOutputsOf, withOutputs } from './outputs.js';
import type { PlannedRun } from './planned-run.js';
import { nameOfData } from './provenance.js';
import { checkSaveAs, saveEnsemble } from './save-as.js';
import { type Selection, selectionOf } from './selection.js';
import { summarise, type Trial, type TrialResult, trialsOf } from './sweep.js';
import { withUnbalanced } from './unbalanced.js';

/** Scores baselines, plug-ins and their ensembles on the same test episodes, and measures each paired gain. */
export async function compare(
  given: CompareOptions = {},
): Promise<Comparison & Required<Pick<Comparison, 'summary'>>> {
  const options = checkOptions(given);
  const { minGain, saveEpisodes, features } = options;
  if (minGain !== undefined && !(Math.abs(minGain) < 1)) {
    throw new InputError(`min-gain is a fraction, so 0.02 means two points. ${minGain} is out of range.`);
  }
  const workspace = await (features === undefined
    ? openWorkspace(options)
    : openFeatureWorkspace(features, options));
  const selection = selectionOf(
    workspace,
    features === undefined ? options : withDefaultBaseline(workspace, options),
  );
  checkOutputsOf(workspace, options);
  checkSaveAs(workspace, options, selection);
  const trials = trialsOf(workspace, options);
  const sets = await episodeSets(workspace, options);
  if (saveEpisodes !== undefined)
    writeEpisodes(
      saveEpisodes,
      sets.flatMap((set) => [...set]),
    );

  const planAll = async (trial?: Trial): Promise<PlannedRun[]> => {
    const planned: PlannedRun[] = [];
    for (const set of sets)
      planned.push(await planFor((trial ?? workspace).scorers(set.shape), set, selection));
    return planned;
  };
  const planned = await planAll(trials?.[0]);
  if (planned.every(({ plan }) => plan.ensembles.length === 0))
    warnOfIdle(options, ['fusion', 'each'], 'with no plug-in to fuse');
  const tested = new Set(flatten(sets.map((set) => set.images())));
  await workspace.data.warnOfCopies([...tested], sets[0].shape.way);
  const save = options.saveAs === undefined ? undefined : saveEnsemble(workspace, options, planned);
  return withOutputs(workspace, options, planned, async (observers) => {
    const measureAll = async (all: readonly PlannedRun[]): Promise<ComparisonRun[]> => {
      const runs: ComparisonRun[] = [];
      for (const [i, run] of all.entries()) runs.push(await measure(workspace, run, observers[i]));
      return runs;
    };
    const runs = await measureAll(planned);
    const results: TrialResult[] = [];
    for (const [i, trial] of trials?.entries() ?? []) {
      const own = i === 0 ? planned : await planAll(trial);
      results.push({ trial, runs: i === 0 ? runs : await measureAll(own), families: await familiesOf(own) });
    }
    await save?.();
    const { seed, reporter, data } = workspace;
    const { maxPerClass, displayNames } = options;
    const unnamed = Object.keys(displayNames ?? {}).filter((name) =>
      runs.every(({ scorers }) => !entryOf(scorers, name)),
    );
    for (const name of unnamed)
      reporter.warn(`--display-name ${name} has no effect: no scorer of that name was run.`);
    return {
      version: 1,
      runs,
      summary: runs.flatMap(summaryOf),
      seed,
      fitSeed: planned[0].scorers.host.fitSeed,
      data: nameOfData(data.source),
      ...(maxPerClass && { maxPerClass }),
      ...(displayNames && { displayNames }),
      ...(trials && { sweep: summarise(results, reporter.warn) }),
      ...(minGain !== undefined && { gate: { minGain, passed: reaches(runs, minGain) } }),
      ...(save && { savedAs: options.saveAs }),
      warnings: [...reporter.warnings],
    };
  });
}

async function familiesOf(runs: readonly PlannedRun[]): Promise<Map<string, string[]>> {
  const families = new Map<string, string[]>();
  for (const scorer of runs.flatMap(({ plan }) => plan.built)) {
    families.set(
      scorer.name,
      (await scorer.family()).map(({ name }) => name),
    );
  }
  return families;
}

async function planFor(scorers: Scorers, set: EpisodeSet, selection: Selection): Promise<PlannedRun> {
  const [trial] = set;
  const plan = await planRun(scorers, selection, trial);
  if (plan.ensembles.some(({ model }) => model.fusion.parameters.length > 0)) await warnOfLowerWay(scorers);
  return { set, scorers, plan };
}

async function measure(
  workspace: Workspace,
  planned: PlannedRun,
  observers?: readonly EpisodeObserver[],
): Promise<ComparisonRun> {
  const [{ reporter, seed }, { set, plan }] = [workspace, planned];
  await embedAhead(plan.built, set.images());
  const random = createRandom(seed, 'query order');
  const { episodes, classes, ...results } = await runComparison(plan, set, {
    ...reporter,
    count: set.count,
    random,
    observers,
  });
  return withUnbalanced(workspace, planned, {
    ...set.shape,
    episodes,
    classes,
    skipped: plan.skipped,
    ...results,
  });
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
      ensembles.length > 0 &&
      ensembles.every(({ gain, gainClassCi95, part }) => part || gain - gainClassCi95 >= minGain),
  );
}
