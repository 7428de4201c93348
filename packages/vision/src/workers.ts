import { type Thread, threadOf } from '@fewfold/core';
import { deviceLock } from './onnx/device-lock.js';
import type { WorkerMethods } from './worker.js';

export type VisionThread = Thread<WorkerMethods>;

const SCRIPT = new URL('../dist/worker.js', import.meta.url);
const jobsByThread: number[] = [];

/** Runs a job on the least busy of the first `threads` workers. One job at a time starts one worker only. */
export async function onWorker<T>(threads: number, job: (thread: VisionThread) => Promise<T>): Promise<T> {
  // ONNX Runtime reads this from the real environment, which only the main thread can change.
  process.env.ORT_DISABLE_TELEMETRY = '1';
  deviceLock();
  const jobs = Array.from({ length: threads }, (_, index) => jobsByThread[index] ?? 0);
  const index = jobs.indexOf(Math.min(...jobs));
  jobsByThread[index] = jobs[index] + 1;
  try {
    return await job(threadOf<WorkerMethods>(SCRIPT, index));
  } finally {
    jobsByThread[index]--;
  }
}
