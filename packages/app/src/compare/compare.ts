import {
  type Comparison,
  type ComparisonRun,
  marginOf,
  meansOf,
  overallVerdict,
  summaryOf,
} from '@fewfold/core';
import { writeEpisodes } from '@fewfold/datasets';
import { openFeatureWorkspace } from '../features/workspace.js';
import { openWorkspace } from '../workspace/workspace.js';
import { episodesIn } from './episode-sets.js';
import { planRuns } from './lineup.js';
import { measure } from './measure.js';
import { type CompareOptions, checkOptions } from './options.js';
import { checkOutputsOf, prepareReport, writeTables } from './outputs.js';
import { withPerQuery } from './per-query.js';
import { regroupingOf } from './pooling.js';
import { nameOfData } from './provenance.js';
import { checkSaveAs, saveEnsemble } from './save-as.js';
import { selectionOf } from './selection.js';
import { entriesOf, type GridPoint, gridOf, scorersAt, summarise } from './sweep.js';
import { episodeSets } from './tasks.js';
import { warnOfCappedVal, warnOfFaults } from './warnings.js';

/** Scores baselines, plug-ins and their ensembles on the same test episodes, and measures each paired gain. */
export async function compare(
  given: CompareOptions = {},
): Promise<Comparison & Required<Pick<Comparison, 'summary' | 'verdict'>>> {
  const options = checkOptions(given);
  const { minGain, saveAs, saveEpisodes, perQuery, report, maxPerClass, displayNames } = options;
  const open = options.features === undefined ? openWorkspace : openFeatureWorkspace;
  const experiment = { ...(await open(options)), options };
  const { seed, reporter, data } = experiment;
  const selection = selectionOf(experiment);
  checkOutputsOf(experiment);
  if (saveAs !== undefined) checkSaveAs(experiment, saveAs, selection.baselines);
  const grid = gridOf(experiment);
  const sets = await episodeSets(experiment, options);
  if (saveEpisodes) writeEpisodes(saveEpisodes, episodesIn(sets));

  await warnOfCappedVal(experiment, sets);
  const planAt = (point?: GridPoint) =>
    planRuns(sets, selection, (task) => scorersAt(experiment, task, point));
  const planned = await planAt(grid[0]);
  await warnOfFaults(experiment, planned);
  const save = saveAs ? saveEnsemble(experiment, saveAs, planned) : undefined;
  const regroup = options.episodesFile === undefined ? undefined : regroupingOf(planned, reporter);
  const writeReport = report ? await prepareReport(experiment, report, planned) : undefined;

  const work = () => measure(experiment, planned);
  const measured = await (perQuery ? withPerQuery(perQuery, planned, work) : work());
  const entries = grid.length > 0 ? await entriesOf(grid[0], planned, measured) : [];
  for (const point of grid.slice(1)) {
    const own = await planAt(point);
    const results = await measure(experiment, own);
    entries.push(...(await entriesOf(point, own, results)));
  }
  await save?.();
  const { runs, pooled } = regroup?.(measured) ?? { runs: measured };
  const means = meansOf(runs);
  const comparison = {
    version: 1 as const,
    verdict: overallVerdict(measured),
    runs,
    ...(pooled && { pooled }),
    summary: [runs, pooled ?? []].flat().flatMap(summaryOf),
    ...(means.length > 0 && { means }),
    seed,
    fitSeed: planned[0].plan.scope.host.fitSeed,
    data: nameOfData(data.source),
    ...(maxPerClass && { maxPerClass }),
    ...(displayNames && { displayNames }),
    ...(grid.length > 0 && { sweep: summarise(grid, entries, reporter) }),
    ...(minGain !== undefined && { gate: { minGain, passed: reaches(measured, minGain) } }),
    ...(save && { savedAs: saveAs }),
    warnings: [...reporter.warnings],
  };
  writeTables(experiment, comparison);
  await writeReport?.(comparison);
  return comparison;
}

/** With no ensemble there is no gain, so the gate fails. */
function reaches(runs: readonly ComparisonRun[], minGain: number): boolean {
  return runs.every(
    ({ ensembles }) =>
      ensembles.length > 0 && ensembles.every((each) => each.part || each.gain - marginOf(each) >= minGain),
  );
}
