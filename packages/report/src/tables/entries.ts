// What goes into a paper's table: an entry for each method on each task.
import {
  type Comparison,
  type ComparisonRun,
  entryOf,
  type Spread,
  type SweepRow,
  type Transduction,
} from '@fewfold/core';
import { ensemblesOf, type Task } from '../runs.js';
import { change, points } from '../text.js';

export interface Entry {
  readonly task: Task;
  /** Entries of one group stand together. */
  readonly group: string;
  readonly method: string;
  readonly texts: {
    readonly Accuracy: string;
    readonly Gain?: string;
    readonly Unbalanced?: string;
  };
  /** Set where it competes to be the best of its column. */
  readonly accuracy?: number;
}

export const MEAN = 'Mean over targets';

/** A target has a row for each measure, so its controls and its differences of baselines are left out. */
export function runEntries(comparison: Comparison, run: ComparisonRun): Entry[] {
  const onTarget = run.target !== undefined;
  const alone = Object.entries(run.scorers).map(([name, result]) => ({
    ...result,
    baseline: name,
    with: [],
    isControl: result.role === 'control',
  }));
  const entries: Entry[] = [];
  for (const result of [...alone, ...ensemblesOf(run)]) {
    if (onTarget && result.isControl) continue;
    const members = [result.baseline, ...result.with];
    const note = result.isControl && members.length === 1 ? 'control' : result.fusion;
    const group = members.length > 1 ? `with ${result.baseline}` : 'alone';
    const method = methodName(comparison, members, note, result.transductive && 'transductive');
    const add = (task: Task, figures: Figures) =>
      entries.push({ task, group, method, texts: textsOf(figures, onTarget), accuracy: figures.accuracy });
    const mean = comparison.means?.find(
      (row) =>
        (run.shapes || row.shot === run.shot) &&
        `${[row.scorer, ...row.with]}` === `${members}` &&
        row.fusion === (result.fusion ?? null),
    );
    add(run, result);
    if (mean) add({ ...run, target: MEAN }, mean);
  }
  if (onTarget) return entries;
  for (const { a, b, difference, ci95, classCi95 } of run.differences ?? []) {
    const method = `${methodName(comparison, [a])} minus ${methodName(comparison, [b])}`;
    const texts = { Accuracy: `${within(difference, ci95, change)} / ${points(classCi95)}` };
    entries.push({ task: run, group: 'differences', method, texts });
  }
  return entries;
}

export function sweepEntry(comparison: Comparison, row: SweepRow): Entry {
  const { members, fusion, transductive, settings, accuracy, gain, unbalanced } = row;
  const spread = ({ mean, sd, values }: Spread, format = points) =>
    values.length > 1 ? within(mean, sd, format) : format(mean);
  const values = Object.entries(settings).map(
    ([key, value]) => `${key.split('.').at(-1)} = ${JSON.stringify(value).replaceAll('"', '')}`,
  );
  const group = fusion ? `with ${members[0]}` : 'alone';
  const method = methodName(comparison, members, ...values, fusion, transductive && 'transductive');
  const texts = {
    Accuracy: spread(accuracy),
    Gain: gain && spread(gain, change),
    Unbalanced: unbalanced === undefined ? undefined : points(unbalanced),
  };
  return { task: row, group, method, texts, accuracy: accuracy.mean };
}

interface Figures extends Transduction {
  readonly accuracy: number;
  readonly ci95: number;
  readonly gain?: number | null;
  readonly gainCi95?: number | null;
  readonly gainClassCi95?: number | null;
}

function textsOf({ accuracy, ci95, gain, unbalanced, ...rest }: Figures, onTarget: boolean): Entry['texts'] {
  const margin = onTarget ? rest.gainCi95 : rest.gainClassCi95;
  return {
    Accuracy: within(accuracy, ci95),
    Gain: typeof gain === 'number' ? within(gain, margin ?? 0, change) : undefined,
    Unbalanced: unbalanced && within(unbalanced.accuracy, unbalanced.ci95),
  };
}

/** "a + b (mean, transductive)", with the names that the user gave. */
function methodName({ displayNames }: Comparison, members: readonly string[], ...notes: unknown[]): string {
  const name = members.map((member) => entryOf(displayNames, member) ?? member).join(' + ');
  return notes.some(Boolean) ? `${name} (${notes.filter(Boolean).join(', ')})` : name;
}

function within(fraction: number, halfWidth: number, format = points): string {
  return `${format(fraction)} ± ${points(halfWidth)}`;
}
