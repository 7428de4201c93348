// The table of one dataset, or of a sweep: methods by tasks, with a few measures for each task.
import { type Accuracy, type Comparison, entryOf, type Spread, type Transduction } from '@fewfold/core';
import { change, controlName, points } from '../text.js';
import { type Cell, methodName, shownRuns, within } from './cell.js';
import { type Task, taskName } from './task-name.js';

export const MEASURES = ['Accuracy', 'Unbalanced', 'Gain'] as const;

type Texts = Partial<Record<(typeof MEASURES)[number], string>>;

export function runCells(comparison: Comparison): Cell[] {
  const textsOf = ({ accuracy, ci95, unbalanced }: Accuracy & Transduction): Texts => ({
    Accuracy: within(accuracy, ci95),
    Unbalanced: unbalanced && within(unbalanced.accuracy, unbalanced.ci95),
  });
  return shownRuns(comparison).flatMap((run) => [
    ...Object.entries(run.scorers).flatMap(([name, result]) => {
      const note = result.role === 'control' ? result.role : result.fusion;
      const method = methodName(comparison, [name], note, result.transductive && 'transductive');
      return cellsOf(run, 'alone', method, textsOf(result), result.accuracy);
    }),
    ...[...run.ensembles, ...run.controlEnsembles].flatMap((result) => {
      const { baseline, fusion, transductive, gain, gainClassCi95 } = result;
      const plugins = run.ensembles.includes(result)
        ? result.with
        : [controlName(result, run.controlEnsembles)];
      const method = methodName(comparison, [baseline, ...plugins], fusion, transductive && 'transductive');
      const texts = { ...textsOf(result), Gain: within(gain, gainClassCi95, change) };
      return cellsOf(run, `with ${baseline}`, method, texts, result.accuracy);
    }),
    ...(run.differences ?? []).flatMap(({ a, b, difference, ci95, classCi95 }) => {
      const method = [a, b].map((name) => entryOf(comparison.displayNames, name) ?? name).join(' minus ');
      const text = `${within(difference, ci95, change)} / ${points(classCi95)}`;
      return cellsOf(run, 'differences', method, { Accuracy: text });
    }),
  ]);
}

export function sweepCells(comparison: Comparison): Cell[] {
  const spread = ({ mean, sd, values }: Spread, format = points) =>
    values.length > 1 ? within(mean, sd, format) : format(mean);
  return (comparison.sweep?.rows ?? []).flatMap((row) => {
    const { members, fusion, transductive, settings, accuracy, gain, unbalanced } = row;
    const values = Object.entries(settings).map(
      ([key, value]) =>
        `${key.slice(key.lastIndexOf('.') + 1)} = ${JSON.stringify(value).replaceAll('"', '')}`,
    );
    const method = methodName(comparison, members, ...values, fusion, transductive && 'transductive');
    const texts = {
      Accuracy: spread(accuracy),
      Unbalanced: unbalanced === undefined ? undefined : points(unbalanced),
      Gain: gain && spread(gain, change),
    };
    return cellsOf(row, fusion ? `with ${members[0]}` : 'alone', method, texts, accuracy.mean);
  });
}

function cellsOf(task: Task, group: string, method: string, texts: Texts, accuracy?: number): Cell[] {
  return MEASURES.flatMap((subheading) => {
    const text = texts[subheading];
    const place = { group, method, heading: taskName(task), subheading };
    return text ? { ...place, text, ...(subheading === 'Accuracy' && { accuracy }) } : [];
  });
}
