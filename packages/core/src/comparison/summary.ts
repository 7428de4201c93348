// A comparison as flat rows, for a data frame or a spreadsheet.
import type { ComparisonRun } from './comparison.js';

/** One scorer or ensemble in one run. What does not apply is null. */
export interface SummaryRow {
  readonly target: string | null;
  /** Null where tasks of several shapes are pooled. */
  readonly way: number | null;
  readonly shot: number | null;
  /** An ensemble's baseline. */
  readonly scorer: string;
  /** An ensemble's plug-ins. Empty for a scorer alone. */
  readonly with: readonly string[];
  readonly fusion: string | null;
  readonly accuracy: number;
  readonly ci95: number;
  readonly gain: number | null;
  readonly gainCi95: number | null;
  readonly gainClassCi95: number | null;
  readonly macroF1: number | null;
}

export function summaryOf(run: ComparisonRun): SummaryRow[] {
  const task = {
    target: run.target ?? null,
    way: run.shapes ? null : run.way,
    shot: run.shapes ? null : run.shot,
  };
  const noGain = { with: [], gain: null, gainCi95: null, gainClassCi95: null };
  const alone = Object.entries(run.scorers).map(([name, result]) => ({
    baseline: name,
    ...noGain,
    ...result,
  }));
  return [...alone, ...run.ensembles].map((result) => ({
    ...task,
    scorer: result.baseline,
    with: result.with,
    fusion: result.fusion ?? null,
    accuracy: result.accuracy,
    ci95: result.ci95,
    gain: result.gain,
    gainCi95: result.gainCi95,
    gainClassCi95: result.gainClassCi95,
    macroF1: result.macroF1 ?? null,
  }));
}
