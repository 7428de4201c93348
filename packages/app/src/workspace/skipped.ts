import { type ComparisonRun, UnsupportedTaskError } from '@fewfold/core';

export type Skipped = ComparisonRun['skipped'][number];

/** Notes a scorer that cannot run the task. Any other fault is thrown on. */
export function skip(name: string, error: unknown): Skipped {
  if (!(error instanceof UnsupportedTaskError)) throw error;
  return { name, reason: error.message.replace(`scorer "${name}": `, '') };
}

export function reasonsOf(skipped: readonly Skipped[]): string {
  return skipped.map(({ name, reason }) => `"${name}": ${reason}`).join(' ');
}
