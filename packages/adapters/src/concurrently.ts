import { inLanes, type ScorerContext, type ScoringModel, scoreTask } from '@fewfold/core/toolkit';

/** Adds a fast path to a model that spends its time in a graph: several episodes at once, one per thread. */
export function concurrently(model: ScoringModel, { threads }: ScorerContext): ScoringModel {
  return { ...model, scoreTasks: (tasks) => inLanes(tasks, 2 * threads, (task) => scoreTask(model, task)) };
}
