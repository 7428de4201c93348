// How the tables of results name a task, a method and a figure.
import type { ComparisonRun } from '@fewfold/app';
import { type Cell, joined, within } from './text.js';

type Task = Pick<ComparisonRun, 'target' | 'way' | 'shot' | 'shapes'>;

/** "blood, 5-way 1-shot". Pooled tasks give their ranges. */
export function taskName({ target, way, shot, shapes }: Task): string {
  const shape = `${range(shapes?.way ?? [way])}-way ${range(shapes?.shot ?? [shot])}-shot`;
  return joined([target, shape, shapes && 'pooled']);
}

/** Its fusion rule, and whether it is transductive. */
export function traitsOf(result: { fusion?: string; transductive?: true }): string {
  return joined([result.fusion, result.transductive && 'transductive']);
}

export function accuracyOf(result?: { accuracy: number; ci95: number }): Cell {
  return within(result?.accuracy, result?.ci95);
}

/** "5-43", or "5" where all are equal. */
export function range(values: readonly number[]): string {
  return [...new Set([Math.min(...values), Math.max(...values)])].join('-');
}
