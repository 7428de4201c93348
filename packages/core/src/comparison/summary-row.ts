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
