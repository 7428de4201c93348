// A comparison as flat rows, for a data frame or a spreadsheet.
import { groupBy } from '../system/group-by.js';
import type { Accuracy, ComparisonRun, EnsembleResult, SummaryRow } from './comparison.js';

export function summaryOf(run: ComparisonRun): SummaryRow[] {
  const rowOf = (result: Accuracy & Partial<EnsembleResult>, scorer: string): SummaryRow => ({
    target: run.target ?? null,
    way: run.shapes ? null : run.way,
    shot: run.shapes ? null : run.shot,
    scorer,
    with: result.with ?? [],
    fusion: result.fusion ?? null,
    accuracy: result.accuracy,
    ci95: result.ci95,
    gain: result.gain ?? null,
    gainCi95: result.gainCi95 ?? null,
    gainClassCi95: result.gainClassCi95 ?? null,
    macroF1: result.macroF1 ?? null,
  });
  const alone = Object.entries(run.scorers).map(([name, result]) => rowOf(result, name));
  return [...alone, ...run.ensembles.map((result) => rowOf(result, result.baseline))];
}

/** Each row's mean over the targets, where there are several and it ran on all of them. */
export function meansOf(runs: readonly ComparisonRun[]): SummaryRow[] {
  const targets = new Set(runs.map(({ target }) => target)).size;
  if (targets < 2) return [];
  const groups = groupBy(runs.flatMap(summaryOf), (row) =>
    JSON.stringify([row.shot, row.scorer, row.with, row.fusion]),
  );
  return [...groups.values()].filter(({ length }) => length === targets).map(meanOf);
}

type Figure = 'accuracy' | 'ci95' | 'gain' | 'gainCi95' | 'macroF1';

/** The targets' episodes are independent, so the squares of their intervals add. */
function meanOf(rows: readonly SummaryRow[]): SummaryRow {
  const valuesOf = (key: Figure) => rows.map((row) => row[key] ?? 0);
  const mean = (key: Figure) => valuesOf(key).reduce((sum, value) => sum + value) / rows.length;
  const interval = (key: Figure) => Math.hypot(...valuesOf(key)) / rows.length;
  const [first] = rows;
  return {
    ...first,
    target: null,
    way: rows.every(({ way }) => way === first.way) ? first.way : null,
    accuracy: mean('accuracy'),
    ci95: interval('ci95'),
    ...(first.gain !== null && { gain: mean('gain'), gainCi95: interval('gainCi95'), gainClassCi95: null }),
    macroF1: mean('macroF1'),
  };
}
