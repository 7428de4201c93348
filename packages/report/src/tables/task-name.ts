import type { ComparisonRun } from '@fewfold/core';

export type Task = Pick<ComparisonRun, 'target' | 'way' | 'shot' | 'shapes'>;

/** "5-way 1-shot", or "5-43-way 1-20-shot" for pooled tasks, after the target if there is one. */
export function taskName({ target, way, shot, shapes }: Task): string {
  const range = (ends: readonly number[]) => [...new Set(ends)].join('-');
  const shape = shapes
    ? `${range(shapes.way)}-way ${range(shapes.shot)}-shot, pooled`
    : `${way}-way ${shot}-shot`;
  return target === undefined ? shape : `${target}, ${shape}`;
}
