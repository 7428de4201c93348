import { inLanes, type PairList, type Progress, rowsOf, stack, threadOf } from '@fewfold/core/toolkit';
import { type Experiment, type ExperimentResult, runExperiment } from './experiment.js';
import type { Scaler } from './scaler.js';
import { scoreWaves, type Waves } from './waves.js';
import type { WorkerMethods } from './worker.js';

/** Fewer pairs are scored in less time than a thread takes to start. */
const PAIRS_FOR_THREADS = 8192;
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
export async function scorePairs(
  waves: Waves,
  scaler: Scaler,
  pairs: PairList,
  threads: number,
): Promise<Float32Array> {
  const { length } = pairs.left;
  if (threads <= 1 || length < PAIRS_FOR_THREADS) return scoreWaves(waves, scaler, pairs);
  const scores = new Float32Array(length);
  const starts = Array.from({ length: Math.ceil(length / PAIRS_PER_CALL) }, (_, i) => i * PAIRS_PER_CALL);
  await inLanes(starts, threads, async (start, lane) => {
    scores.set(await worker(lane).call('scoreWaves', [waves, scaler, runOf(pairs, start)]), start);
  });
  return scores;
}

/** One call's pairs. Only their vectors go over, renumbered from 0 and in one buffer. */
function runOf(pairs: PairList, start: number): PairList {
  const places = new Map<number, number>();
  const [left, right] = [pairs.left, pairs.right].map((side) =>
    side.subarray(start, start + PAIRS_PER_CALL).map((vector) => {
      if (!places.has(vector)) places.set(vector, places.size);
      return places.get(vector) ?? 0;
    }),
  );
  const vectors = Array.from(places.keys(), (vector) => pairs.vectors[vector]);
  return { vectors: rowsOf(stack(vectors)), left, right };
}
