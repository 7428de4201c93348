// The table that Markdown and LaTeX share: a row per method, and a few columns per task, as in papers.
import {
  type Comparison,
  entryOf,
  memo,
  type Spread,
  type TaskShape,
  type Transduction,
} from '@fewfold/core';
import { change, controlName, points, taskName } from '../text.js';
import { captionOf } from './caption.js';

export interface PaperTable {
  readonly tasks: readonly string[];
  /** What each task has a column for. */
  readonly measures: readonly string[];
  /** The scorers alone, the ensembles of each baseline, and the differences between baselines. */
  readonly groups: readonly (readonly PaperRow[])[];
  readonly caption: string;
}

export interface PaperRow {
  readonly method: string;
  /** Task by task, measure by measure. Empty where there is none. */
  readonly figures: string[];
  /** The places of the figures that are the best accuracy of their task. */
  readonly best: number[];
}

/** One row's figures on one task. */
interface Entry {
  readonly group: string;
  readonly method: string;
  readonly task: Pick<TaskShape, 'way' | 'shot'>;
  readonly accuracy?: number;
  readonly figures: Partial<Record<(typeof MEASURES)[number], string>>;
}

const MEASURES = ['Accuracy', 'Unbalanced', 'Gain'] as const;

export function paperTable(comparison: Comparison): PaperTable {
  const entries = comparison.sweep ? sweepEntries(comparison) : runEntries(comparison);
  const tasks = [...new Set(comparison.runs.map(taskName))];
  const measures = MEASURES.filter((measure) => entries.some(({ figures }) => figures[measure]));
  const groups = new Map<string, Map<string, PaperRow>>();
  for (const { group, method, task, accuracy, figures } of entries) {
    const blank = () => ({ method, figures: new Array(tasks.length * measures.length).fill(''), best: [] });
    const row = memo(
      memo(groups, group, () => new Map()),
      method,
      blank,
    );
    const start = tasks.indexOf(taskName(task)) * measures.length;
    row.figures.splice(start, measures.length, ...measures.map((measure) => figures[measure] ?? ''));
    const rivals = entries.filter((each) => taskName(each.task) === taskName(task));
    if (accuracy !== undefined && rivals.every((each) => (each.accuracy ?? 0) <= accuracy))
      row.best.push(start);
  }
  return {
    tasks,
    measures,
    groups: [...groups.values()].map((rows) => [...rows.values()]),
    caption: captionOf(comparison),
  };
}

function runEntries({ runs, displayNames }: Comparison): Entry[] {
  const shown = (name: string) => entryOf(displayNames, name) ?? name;
  const within = (accuracy: number, halfWidth: number) => `${points(accuracy)} ± ${points(halfWidth)}`;
  const figuresOf = ({ accuracy, ci95, unbalanced }: { accuracy: number; ci95: number } & Transduction) => ({
    Accuracy: within(accuracy, ci95),
    Unbalanced: unbalanced && within(unbalanced.accuracy, unbalanced.ci95),
  });
  return runs.flatMap((task) => [
    ...Object.entries(task.scorers).map(([name, result]) => ({
      group: 'alone',
      method: noted(
        shown(name),
        result.role === 'control' ? result.role : result.fusion,
        result.transductive && 'transductive',
      ),
      task,
      accuracy: result.accuracy,
      figures: figuresOf(result),
    })),
    ...[...task.ensembles, ...task.controlEnsembles].map((result) => {
      const plugins = task.ensembles.includes(result)
        ? result.with.map(shown)
        : [controlName(result, task.controlEnsembles)];
      return {
        group: `with ${result.baseline}`,
        method: noted(
          [shown(result.baseline), ...plugins].join(' + '),
          result.fusion,
          result.transductive && 'transductive',
        ),
        task,
        accuracy: result.accuracy,
        figures: { ...figuresOf(result), Gain: `${change(result.gain)} ± ${points(result.gainClassCi95)}` },
      };
    }),
    ...(task.differences ?? []).map(({ a, b, difference, ci95, classCi95 }) => ({
      group: 'differences',
      method: `${shown(a)} minus ${shown(b)}`,
      task,
      figures: { Accuracy: `${change(difference)} ± ${points(ci95)} / ${points(classCi95)}` },
    })),
  ]);
}

function sweepEntries({ sweep, displayNames }: Comparison): Entry[] {
  const spread = ({ mean, sd, values }: Spread, format = points) =>
    `${format(mean)}${values.length > 1 ? ` ± ${points(sd)}` : ''}`;
  return (sweep?.rows ?? []).map(
    ({ members, fusion, transductive, settings, accuracy, gain, unbalanced, ...task }) => {
      const values = Object.entries(settings).map(
        ([key, value]) =>
          `${key.slice(key.lastIndexOf('.') + 1)} = ${JSON.stringify(value).replaceAll('"', '')}`,
      );
      const team = members.map((name) => entryOf(displayNames, name) ?? name).join(' + ');
      return {
        group: fusion ? `with ${members[0]}` : 'alone',
        method: noted(team, ...values, fusion, transductive && 'transductive'),
        task,
        accuracy: accuracy.mean,
        figures: {
          Accuracy: spread(accuracy),
          Unbalanced: unbalanced === undefined ? undefined : points(unbalanced),
          Gain: gain && spread(gain, change),
        },
      };
    },
  );
}

function noted(name: string, ...notes: (string | undefined)[]): string {
  return notes.some(Boolean) ? `${name} (${notes.filter(Boolean).join(', ')})` : name;
}
