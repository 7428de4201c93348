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
type Cell = Entry & Record<'text' | 'heading' | 'subheading', string> & { readonly detail?: string };

export function paperTable(comparison: Comparison): PaperTable {
  const { sweep, runs, pooled } = comparison;
  const byTarget = !sweep && runs[0]?.target !== undefined;
  const entries =
    sweep?.rows.map((row) => sweepEntry(comparison, row)) ??
    shownRuns(comparison).flatMap((run) => runEntries(comparison, run));
  const cells = entries.flatMap((entry) =>
    Object.entries(entry.texts).flatMap(([measure, text]): Cell | [] => {
      if (!text) return [];
      const cell = { ...entry, text, accuracy: measure === 'Accuracy' ? entry.accuracy : undefined };
      if (!byTarget) return { ...cell, heading: taskName(entry.task), subheading: measure };
      // As in cross-domain papers, targets and shots take the columns, so each further measure gets a row.
      const detail = measure === 'Accuracy' ? undefined : measure.toLowerCase();
      return { ...cell, detail, heading: entry.task.target ?? '', subheading: shotName(entry.task, pooled) };
    }),
  );
  const headings = [...new Set(cells.map(({ heading }) => heading))];
  headings.sort((a, b) => Number(a === MEAN) - Number(b === MEAN));
  const found = [...new Set(cells.map(({ subheading }) => subheading))];
  const subheadings = byTarget ? found : ['Accuracy', 'Unbalanced', 'Gain'].filter((m) => found.includes(m));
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

/** Targets may differ in way, and must still share their columns. The runs of an episode file are told apart in full. */
function shotName(task: Task, pooled: Comparison['pooled']): string {
  if (pooled) return taskName({ ...task, target: undefined });
  return task.shapes ? 'unequal tasks' : `${task.shot}-shot`;
}
