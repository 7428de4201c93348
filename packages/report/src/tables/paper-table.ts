// The table that Markdown, LaTeX and the page share: a row for each method, under two levels of headings.
import { type Comparison, memo } from '@fewfold/core';
import { captionOf } from './caption.js';
import type { Cell } from './cell.js';
import { targetCells } from './target-cells.js';
import { MEASURES, runCells, sweepCells } from './task-cells.js';

interface PaperTable {
  /** Tasks, or targets and their mean. */
  readonly headings: readonly string[];
  /** What each heading has a column for: measures under a task, or shots under a target. */
  readonly subheadings: readonly string[];
  /** Each column's name on one line. */
  readonly columns: readonly string[];
  /** The scorers alone, the ensembles of each baseline, and the differences between baselines. */
  readonly groups: readonly (readonly PaperRow[])[];
  readonly caption: string;
}

export interface PaperRow {
  readonly label: string;
  /** Whether it is a further figure of the method above it, such as its gain. */
  readonly isDetail: boolean;
  /** One for each column. Empty where there is none. */
  readonly figures: string[];
  /** The columns in which it has the best accuracy. */
  readonly best: number[];
}

export function paperTable(comparison: Comparison): PaperTable {
  const byTarget = !comparison.sweep && comparison.runs[0]?.target !== undefined;
  const cells = (byTarget ? targetCells : comparison.sweep ? sweepCells : runCells)(comparison);
  const headings = [...new Set(cells.map(({ heading }) => heading))];
  const found = new Set(cells.map(({ subheading }) => subheading));
  const subheadings = byTarget ? [...found] : MEASURES.filter((measure) => found.has(measure));
  const columns = headings.flatMap((heading) =>
    subheadings.map((subheading) => (byTarget ? `${heading}, ${subheading}` : `${subheading}, ${heading}`)),
  );
  const columnOf = ({ heading, subheading }: Cell) =>
    headings.indexOf(heading) * subheadings.length + subheadings.indexOf(subheading);
  const highest = columns.map(() => 0);
  for (const cell of cells) highest[columnOf(cell)] = Math.max(highest[columnOf(cell)], cell.accuracy ?? 0);

  const groups = new Map<string, Map<string, PaperRow>>();
  for (const cell of cells) {
    const { group, method, detail, text, accuracy } = cell;
    const rows = memo(groups, group, () => new Map<string, PaperRow>());
    const row = memo(rows, JSON.stringify([method, detail]), () => ({
      label: detail ?? method,
      isDetail: detail !== undefined,
      figures: columns.map(() => ''),
      best: [],
    }));
    row.figures[columnOf(cell)] = text;
    if (accuracy === highest[columnOf(cell)]) row.best.push(columnOf(cell));
  }
  return {
    headings,
    subheadings,
    columns,
    groups: [...groups.values()].map((rows) => [...rows.values()]),
    caption: captionOf(comparison),
  };
}
