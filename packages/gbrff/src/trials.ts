import { inLanes, type Progress, threadOf } from '@fewfold/core';
import { runTrial, type Trial, type TrialResult } from './trial.js';
import type { WorkerMethods } from './worker.js';

const WORKER = new URL('../dist/worker.js', import.meta.url);

/** Spreads trials over threads. Only their timings depend on how many there are. */
export function runTrials(
  trials: readonly Trial[],
  threads: number,
  progress: Progress,
): Promise<TrialResult[]> {
  return inLanes(trials, threads, async (trial, lane) => {
    const result =
      threads > 1 ? await threadOf<WorkerMethods>(WORKER, lane).call('runTrial', trial) : runTrial(trial);
    progress.advance(1);
    return result;
  });
}
