import { inLanes, type PairList, type Progress, rowsOf, threadOf } from '@fewfold/core/toolkit';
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
    const run = runOf(pairs, start);
    scores.set(await worker(lane).call('scoreWaves', [waves, scaler, run]), start);
    spare.push(run.vectors[0].buffer as SharedArrayBuffer);
  });
  return scores;
}

/** One call's pairs. Only their vectors go over, renumbered from 0 and in shared memory. */
function runOf(pairs: PairList, start: number): PairList {
  const places = new Map<number, number>();
  const [left, right] = [pairs.left, pairs.right].map((side) =>
    side.subarray(start, start + PAIRS_PER_CALL).map((vector) => {
      if (!places.has(vector)) places.set(vector, places.size);
      return places.get(vector) ?? 0;
    }),
  );
  const cols = pairs.vectors[0].length;
  const data = takeBuffer(places.size * cols);
  for (const [vector, place] of places) data.set(pairs.vectors[vector], place * cols);
  return { vectors: rowsOf({ rows: places.size, cols, data }), left, right };
}

/** Shared memory is freed only once every thread has collected it, so it is used again. */
const spare: SharedArrayBuffer[] = [];

function takeBuffer(length: number): Float32Array<SharedArrayBuffer> {
  const buffer = spare.pop();
  const fits = buffer && buffer.byteLength >= 4 * length;
  return new Float32Array(fits ? buffer : new SharedArrayBuffer(2 * 4 * length), 0, length);
}
