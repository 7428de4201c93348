// The table that Markdown and LaTeX share: a row per method, and two columns per task, as in papers.
import { type Comparison, type ComparisonRun, type EnsembleResult, memo } from '@fewfold/core';
import { change, counted, listed, points, taskName, teamName } from '../text.js';

export interface PaperTable {
  readonly tasks: readonly string[];
  /** What each task has a column for. */
  readonly measures: readonly string[];
  /** The scorers alone, then the ensembles of each baseline. */
  readonly groups: readonly (readonly PaperRow[])[];
  readonly caption: string;
}

export interface PaperRow {
  readonly method: string;
  /** Task by task, measure by measure. Empty where there is none. */
  readonly figures: string[];
}

export function paperTable({ runs, seed }: Comparison): PaperTable {
  const measures = runs.some(({ ensembles }) => ensembles.length > 0) ? ['Accuracy', 'Gain'] : ['Accuracy'];
  const groups = new Map<string | undefined, Map<string, PaperRow>>();
  runs.forEach((run, task) => {
    const enter = (group: string | undefined, method: string, ...figures: string[]): void => {
      const rows = memo(groups, group, () => new Map<string, PaperRow>());
      const row = memo(rows, method, () => ({
        method,
        figures: new Array(runs.length * measures.length).fill(''),
      }));
      row.figures.splice(task * measures.length, figures.length, ...figures);
    };
    for (const [name, { role, fusion, accuracy, ci95 }] of Object.entries(run.scorers)) {
      const note = role === 'control' ? role : fusion;
      enter(undefined, note ? `${name} (${note})` : name, `${points(accuracy)} ± ${points(ci95)}`);
    }
    for (const result of [...run.ensembles, ...run.controlEnsembles]) {
      enter(
        result.baseline,
        `${run.ensembles.includes(result) ? teamName(result) : `${result.baseline} + control`} (${result.fusion})`,
        `${points(result.accuracy)} ± ${points(result.ci95)}`,
        `${change(result.gain)} ± ${points(result.gainClassCi95)}`,
      );
    }
  });
  return {
    tasks: runs.map(taskName),
    measures,
    groups: [...groups.values()].map((rows) => [...rows.values()]),
    caption: captionOf(runs, seed),
  };
}

const RULES = new Map([
  ['mean', "mean (the average of the members' scores)"],
  ['calibrated', 'calibrated (weights fitted on validation classes)'],
]);

function captionOf(runs: readonly ComparisonRun[], seed: number): string {
  const samples = runs.map(
    ({ episodes, classes, query }) =>
      `${counted(episodes, 'episode')} from ${classes} test classes with ${counted(query, 'query', 'queries')} per class`,
  );
  const sample =
    new Set(samples).size === 1
      ? samples[0]
      : listed(samples.map((each, i) => `${each} (${taskName(runs[i])})`));
  const ensembles: EnsembleResult[] = runs.flatMap((run) => run.ensembles);
  const hasControl = runs.some(({ scorers }) =>
    Object.values(scorers).some(({ role }) => role === 'control'),
  );
  return [
    `Accuracy in % on ${sample}, seed ${seed}, ± its 95% interval over episodes.`,
    ensembles.length > 0 &&
      'Gain is in points over the baseline on the same episodes, ± its 95% interval over test classes. ' +
        `Fusion: ${listed(ensembles.map(({ fusion }) => RULES.get(fusion) ?? fusion))}.`,
    ensembles.some(({ auto }) => auto) && 'The plug-ins were chosen on validation classes.',
    hasControl && "The control is a nearest centroid on the plug-in's encoder.",
  ]
    .filter(Boolean)
    .join(' ');
}
