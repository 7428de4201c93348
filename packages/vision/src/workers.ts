import { chunks, groupBy, type ImageRef, type Thread, threadOf } from '@fewfold/core';
import { sourceOf } from '@fewfold/datasets';
import { deviceLock } from './onnx/device-lock.js';
import type { WorkerMethods } from './worker.js';

export type VisionThread = Thread<WorkerMethods>;

const SCRIPT = new URL('../dist/worker.js', import.meta.url);
/** A job's pixels are all in memory at once, so an image with more boxes than this is decoded again for the rest. */
const MOST_BOXES = 256;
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

/** Divides images into jobs of about `size`. The boxes of one image share a job, which decodes it once. */
export function jobsOf(images: readonly ImageRef[], size: number): ImageRef[][] {
  const byImage = groupBy(images, (image) => sourceOf(image).whole ?? image);
  const jobs: ImageRef[][] = [];
  for (const boxes of [...byImage.values()].flatMap((all) => chunks(all, MOST_BOXES))) {
    const last = jobs.at(-1);
    if (last && last.length < size) last.push(...boxes);
    else jobs.push(boxes);
  }
  return jobs;
}
