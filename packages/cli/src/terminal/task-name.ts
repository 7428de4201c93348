import type { ComparisonRun } from '@fewfold/app';
import { joined } from './text.js';

type Task = Pick<ComparisonRun, 'target' | 'way' | 'shot' | 'shapes'>;

/** "blood, 5-way 1-shot". Pooled tasks give their ranges. */
export function taskName({ target, way, shot, shapes }: Task): string {
  const shape = `${range(shapes?.way ?? [way])}-way ${range(shapes?.shot ?? [shot])}-shot`;
  return joined([target, shape, shapes && 'pooled']);
}

/** "5-43", or "5" where all are equal. */
export function range(values: readonly number[]): string {
  return [...new Set([Math.min(...values), Math.max(...values)])].join('-');
}
