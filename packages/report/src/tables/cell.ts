import { type Comparison, type ComparisonRun, entryOf } from '@fewfold/core';
import { points } from '../text.js';

/** One figure of a table, and where it goes. */
export interface Cell {
  readonly group: string;
  readonly method: string;
  /** What it is, where it goes in a row of its own under the method's accuracy. */
  readonly detail?: string;
  /** The two levels of its column's heading. */
  readonly heading: string;
  readonly subheading: string;
  readonly text: string;
  /** Set where it competes to be the best of its column. */
  readonly accuracy?: number;
}

/** A file of many shapes has too many runs for a table, so the pooled one stands for them. */
export function shownRuns({ runs, pooled }: Comparison): readonly ComparisonRun[] {
  return pooled?.fittedFor ? [pooled] : [runs, pooled ?? []].flat();
}

/** "a + b (mean, transductive)", with the names that the user gave. */
export function methodName(
  { displayNames }: Comparison,
  members: readonly string[],
  ...notes: (string | undefined)[]
): string {
  const name = members.map((member) => entryOf(displayNames, member) ?? member).join(' + ');
  return notes.some(Boolean) ? `${name} (${notes.filter(Boolean).join(', ')})` : name;
}

export function within(fraction: number, halfWidth: number, format = points): string {
  return `${format(fraction)} ± ${points(halfWidth)}`;
}
