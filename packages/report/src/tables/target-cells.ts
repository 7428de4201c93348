// The table of cross-domain papers: methods by targets and shots, with the mean over targets.
import type { Comparison, ComparisonRun, EnsembleResult, ScorerResult } from '@fewfold/core';
import { change } from '../text.js';
import { type Cell, methodName, shownRuns, within } from './cell.js';
import { taskName } from './task-name.js';

interface Figures {
  readonly accuracy: number;
  readonly ci95: number;
  readonly gain?: number | null;
  readonly gainCi95?: number | null;
  readonly unbalanced?: ScorerResult['unbalanced'];
}

export function targetCells(comparison: Comparison): Cell[] {
  const [own, means]: Cell[][] = [[], []];
  for (const run of shownRuns(comparison)) {
    const subheading = shotName(run, comparison);
    for (const { members, result } of methodsOf(run)) {
      const method = methodName(comparison, members, result.fusion, result.transductive && 'transductive');
      const cellsOf = (heading: string, figures: Figures) =>
        figuresOf(method, members, figures).map((cell) => ({ ...cell, heading, subheading }));
      own.push(...cellsOf(run.target ?? '', result));
      const mean = comparison.means?.find(
        (row) =>
          (run.shapes || row.shot === run.shot) &&
          `${[row.scorer, ...row.with]}` === `${members}` &&
          row.fusion === (result.fusion ?? null),
      );
      if (mean) means.push(...cellsOf('Mean over targets', mean));
    }
  }
  return [...own, ...means];
}

/** Targets may differ in way, and must still share their columns. The runs of an episode file are told apart in full. */
function shotName(run: ComparisonRun, { pooled }: Comparison): string {
  if (pooled) return taskName({ ...run, target: undefined });
  return run.shapes ? 'unequal tasks' : `${run.shot}-shot`;
}

function methodsOf(run: ComparisonRun): { members: string[]; result: ScorerResult | EnsembleResult }[] {
  return [
    ...Object.entries(run.scorers).flatMap(([name, result]) =>
      result.role === 'control' ? [] : { members: [name], result },
    ),
    ...run.ensembles.map((result) => ({ members: [result.baseline, ...result.with], result })),
  ];
}

function figuresOf(
  method: string,
  members: readonly string[],
  { accuracy, ci95, gain, gainCi95, unbalanced }: Figures,
): Omit<Cell, 'heading' | 'subheading'>[] {
  const group = members.length > 1 ? `with ${members[0]}` : 'alone';
  const under = (detail: string, text: string) => ({ group, method, detail, text });
  return [
    { group, method, text: within(accuracy, ci95), accuracy },
    ...(typeof gain === 'number' ? [under('gain', within(gain, gainCi95 ?? 0, change))] : []),
    ...(unbalanced ? [under('unbalanced', within(unbalanced.accuracy, unbalanced.ci95))] : []),
  ];
}
