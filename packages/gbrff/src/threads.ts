import { inLanes, type PairList, type Progress, stack, threadOf } from '@fewfold/core/toolkit';
import { type Experiment, type ExperimentResult, runExperiment } from './experiment.js';
import type { Scaler } from './scaler.js';
import type { Waves } from './waves.js';
import type { WorkerMethods } from './worker.js';

const PAIRS_PER_CALL = 4096;

const worker = (lane: number) => threadOf<WorkerMethods>(new URL('../dist/worker.js', import.meta.url), lane);

/** Spreads experiments over threads. Only their timings depend on how many there are. */
export function runExperiments(
  experiments: readonly Experiment[],
  threads: number,
  progress: Progress,
): Promise<ExperimentResult[]> {
  return inLanes(experiments, threads, async (experiment, lane) => {
    const result =
      threads > 1 ? await worker(lane).call('runExperiment', experiment) : runExperiment(experiment);
    progress.advance(1);
    return result;
  });
}

/** `scoreWaves`, with a run of pairs for each thread in turn. */
export async function scorePairsInThreads(
  waves: Waves,
  scaler: Scaler,
  pairs: PairList,
  threads: number,
): Promise<Float32Array> {
  const scores = new Float32Array(pairs.left.length);
  const starts = Array.from(
    { length: Math.ceil(scores.length / PAIRS_PER_CALL) },
    (_, i) => i * PAIRS_PER_CALL,
  );
  await inLanes(starts, threads, async (start, lane) => {
    // The run's vectors are renumbered from 0, and only they go over.
    const places = new Map<number, number>();
    const [left, right] = [pairs.left, pairs.right].map((side) =>
      side.subarray(start, start + PAIRS_PER_CALL).map((vector) => {
        if (!places.has(vector)) places.set(vector, places.size);
        return places.get(vector) ?? 0;
      }),
    );
    const vectors = stack(Array.from(places.keys(), (vector) => pairs.vectors[vector]));
    scores.set(await worker(lane).call('scorePairs', { waves, scaler, vectors, left, right }), start);
  });
  return scores;
}
