import {
  type Comparison,
  type ComparisonRun,
  createRandom,
  type EpisodeObserver,
  embedAhead,
  marginOf,
  meansOf,
  overallVerdict,
  runComparison,
  summaryOf,
} from '@fewfold/core';
import { writeEpisodes } from '@fewfold/datasets';
import { openFeatureWorkspace, withDefaultBaseline } from '../features/workspace.js';
import { warnOfIdle } from '../options/check-options.js';
import { openWorkspace, type Workspace } from '../workspace/workspace.js';
import { episodesIn } from './episode-sets.js';
import { type CompareOptions, checkOptions, checkRanges } from './options.js';
import { checkOutputsOf, withOutputs } from './outputs.js';
import { type PlannedRun, planRuns } from './planned-run.js';
import { regroupingOf } from './pooling.js';
import { nameOfData } from './provenance.js';
import { checkSaveAs, saveEnsemble } from './save-as.js';
import { selectionOf } from './selection.js';
import { familiesOf, type GridResult, gridOf, summarise } from './sweep.js';
import { episodeSets } from './tasks.js';
import { withUnbalanced } from './unbalanced.js';
import { warnOfCappedVal, warnOfFaults } from './warnings.js';

/** Scores baselines, plug-ins and their ensembles on the same test episodes, and measures each paired gain. */
export async function compare(
  given: CompareOptions = {},
): Promise<Comparison & Required<Pick<Comparison, 'summary' | 'verdict'>>> {
  const options = checkOptions(given);
  const { minGain, saveEpisodes, features, maxPerClass, displayNames, validationEpisodes } = options;
  checkRanges(options);
  const workspace = await (features === undefined
    ? openWorkspace(options)
    : openFeatureWorkspace(features, options));
  const { seed, reporter, data } = workspace;
  const selection = selectionOf(
    workspace,
    features === undefined ? options : withDefaultBaseline(workspace, options),
  );
  warnOfIdle(options, ['details'], 'on a sweep, on JSON or on a Markdown or LaTeX table');
  checkOutputsOf(workspace, options);
  checkSaveAs(workspace, options, selection);
  const grid = gridOf(workspace, options);
  const sets = await episodeSets(workspace, options);
  if (saveEpisodes !== undefined) writeEpisodes(saveEpisodes, episodesIn(sets));

  const planWith = (source: Pick<Workspace, 'scorers'>) =>
    planRuns(sets, selection, (task) =>
      source.scorers({ ...task, ...(validationEpisodes && { validationEpisodes }) }),
    );
  await warnOfCappedVal(workspace, options, sets);
  const planned = await planWith(grid?.[0] ?? workspace);
  await warnOfFaults(workspace, options, planned);
  const fits = [...new Map(planned.map((run) => [run.plan, run])).values()];
  const save = options.saveAs === undefined ? undefined : saveEnsemble(workspace, options, fits);
  const regrouping = options.episodesFile === undefined ? undefined : regroupingOf(planned, reporter);
  return withOutputs(workspace, options, planned, async (observers) => {
    const measured = await measure(workspace, planned, (i) =>
      [observers[i], regrouping?.observers[i] ?? []].flat(),
    );
    const results: GridResult[] = [];
    for (const [i, point] of grid?.entries() ?? []) {
      const own = i === 0 ? planned : await planWith(point);
      const runs = i === 0 ? measured : await measure(workspace, own);
      results.push({ point, runs, families: await familiesOf(own) });
    }
    await save?.();
    const { runs, pooled } = regrouping?.regroup(measured) ?? { runs: measured };
    const means = meansOf(runs);
    return {
      version: 1,
      verdict: overallVerdict(measured),
      runs,
      ...(pooled && { pooled }),
      summary: [runs, pooled ?? []].flat().flatMap(summaryOf),
      ...(means.length > 0 && { means }),
      seed,
      fitSeed: planned[0].scorers.host.fitSeed,
      data: nameOfData(data.source),
      ...(maxPerClass && { maxPerClass }),
      ...(displayNames && { displayNames }),
      ...(grid && { sweep: summarise(results, reporter.warn) }),
      ...(minGain !== undefined && { gate: { minGain, passed: reaches(measured, minGain) } }),
      ...(save && { savedAs: options.saveAs }),
      warnings: [...reporter.warnings],
    };
  });
}

async function measure(
  workspace: Workspace,
  planned: readonly PlannedRun[],
  observersOf?: (run: number) => readonly EpisodeObserver[],
): Promise<ComparisonRun[]> {
  const runs: ComparisonRun[] = [];
  for (const [i, { set, plan }] of planned.entries()) {
    const { shape, ranges, count, target } = set;
    await embedAhead(plan.built, set.images());
    const random = createRandom(workspace.seed, 'query order');
    const settings = { ...workspace.reporter, count, random, target, observers: observersOf?.(i) };
    const run = {
      ...(ranges ? { ...ranges, fittedFor: shape } : shape),
      skipped: plan.skipped,
      ...(await runComparison(plan, set, settings)),
    };
    runs.push(await withUnbalanced(workspace, planned[i], run));
  }
  return runs;
}

/** With no ensemble there is no gain, so the gate fails. */
function reaches(runs: readonly ComparisonRun[], minGain: number): boolean {
  return runs.every(
    ({ ensembles }) =>
      ensembles.length > 0 && ensembles.every((each) => each.part || each.gain - marginOf(each) >= minGain),
  );
}
