// The table that Markdown, LaTeX and the page share: a row for each method, under two levels of headings.
import { type Comparison, groupBy } from '@fewfold/core';
import { shownRuns, type Task, taskName } from '../runs.js';
import { captionOf } from './caption.js';
import { type Entry, MEAN, runEntries, sweepEntry } from './entries.js';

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
  /** One for each column. */
  readonly figures: readonly PaperFigure[];
}

export interface PaperFigure {
  /** Empty where there is none. */
  readonly text: string;
  /** Whether it is the best accuracy of its column. */
  readonly isBest: boolean;
}

/** One figure of an entry, and where it goes. */
interface Cell extends Entry {
  readonly text: string;
  readonly heading: string;
  readonly subheading: string;
  /** What it is, where it goes in a row of its own under the method's accuracy. */
  readonly detail?: string;
}

const MEASURES = ['Accuracy', 'Unbalanced', 'Gain'];

export function paperTable(comparison: Comparison): PaperTable {
  const byTarget = !comparison.sweep && comparison.runs[0]?.target !== undefined;
  const cells = cellsOf(comparison, byTarget);
  const headings = [...new Set(cells.map(({ heading }) => heading))];
  headings.sort((a, b) => Number(a === MEAN) - Number(b === MEAN));
  const found = [...new Set(cells.map(({ subheading }) => subheading))];
  const subheadings = byTarget ? found : MEASURES.filter((measure) => found.includes(measure));
  const nameOf = (heading: string, subheading: string) =>
    byTarget ? `${heading}, ${subheading}` : `${subheading}, ${heading}`;
  const columns = headings.flatMap((heading) => subheadings.map((subheading) => nameOf(heading, subheading)));
  const byColumn = groupBy(cells, ({ heading, subheading }) => nameOf(heading, subheading));

  const rowOf = (own: readonly Cell[]): PaperRow => ({
    label: own[0].detail ?? own[0].method,
    isDetail: own[0].detail !== undefined,
    figures: columns.map((column) => {
      const rivals = byColumn.get(column) ?? [];
      const cell = rivals.findLast((each) => own.includes(each));
      const best = Math.max(...rivals.map(({ accuracy = 0 }) => accuracy));
      return { text: cell?.text ?? '', isBest: cell?.accuracy === best };
    }),
  });
  const groups = [...groupBy(cells, ({ group }) => group).values()].map((group) =>
    [...groupBy(group, ({ method, detail }) => `${method}\0${detail}`).values()].map(rowOf),
  );
  return { headings, subheadings, columns, groups, caption: captionOf(comparison) };
}

function cellsOf(comparison: Comparison, byTarget: boolean): Cell[] {
  const entries =
    comparison.sweep?.rows.map((row) => sweepEntry(comparison, row)) ??
    shownRuns(comparison).flatMap((run) => runEntries(comparison, run));
  return entries.flatMap((entry) =>
    Object.entries(entry.texts).flatMap(([measure, text]): Cell | [] => {
      if (!text) return [];
      const { task, accuracy } = entry;
      const isAccuracy = measure === 'Accuracy';
      const cell = { ...entry, text, accuracy: isAccuracy ? accuracy : undefined };
      if (!byTarget) return { ...cell, heading: taskName(task), subheading: measure };
      // As in cross-domain papers, targets and shots take the columns, so each further measure gets a row.
      const detail = isAccuracy ? undefined : measure.toLowerCase();
      return { ...cell, detail, heading: task.target ?? '', subheading: shotName(task, comparison) };
    }),
  );
}

/** Targets may differ in way, and must still share their columns. The runs of an episode file are told apart in full. */
function shotName(task: Task, { pooled }: Comparison): string {
  if (pooled) return taskName({ ...task, target: undefined });
  return task.shapes ? 'unequal tasks' : `${task.shot}-shot`;
}
