import { isDeepStrictEqual } from 'node:util';
import { InputError } from '@fewfold/core';
import type { Outcome, Rejection, Served } from './contracts.js';

/** A longer batch is no faster, and its first image waits for its last. */
const MOST_MERGED = 32;

export interface Job {
  readonly images: readonly Uint8Array[];
  readonly rejection: Rejection;
  /** Aborted when the sender has gone. */
  readonly signal: AbortSignal;
}

interface Waiting extends Job {
  resolve(outcomes: Outcome[]): void;
  reject(error: unknown): void;
}

/**
 * Gives the classifier `lanes` calls at a time. A job never waits for company, but those that have to wait for a
 * lane go in one call, unless that could change their answers.
 */
export function batched(classifier: Served, lanes: number): (job: Job) => Promise<Outcome[]> {
  const waiting = new Set<Waiting>();
  let busyLanes = 0;
  let unanswered = 0; // images

  async function runLane(): Promise<void> {
    busyLanes++;
    for (let batch = nextBatch(); batch.length > 0; batch = nextBatch()) await run(batch);
    busyLanes--;
  }

  /** The oldest job, and others like it up to one lane's share of the work, so that no lane is left idle. */
  function nextBatch(): Waiting[] {
    const batch: Waiting[] = [];
    let room = classifier.transductive ? 0 : Math.min(Math.ceil(unanswered / lanes), MOST_MERGED);
    for (const job of waiting) {
      const [first] = batch;
      if (first && room <= 0) break;
      if (first && (job.images.length > room || !isDeepStrictEqual(job.rejection, first.rejection))) continue;
      waiting.delete(job);
      if (job.signal.aborted) job.reject(new InputError('the request was given up.'));
      else {
        batch.push(job);
        room -= job.images.length;
      }
    }
    return batch;
  }

  async function run(batch: readonly Waiting[]): Promise<void> {
    try {
      const images = batch.flatMap((job) => job.images);
      const outcomes = [...(await classifier.classifyEach(images, batch[0].rejection))];
      for (const job of batch) job.resolve(outcomes.splice(0, job.images.length));
    } catch (error) {
      if (batch.length === 1) batch[0].reject(error);
      // Only the job that is at fault should fail.
      else for (const job of batch) await run([job]);
    }
  }

  return (job) => {
    unanswered += job.images.length;
    return new Promise<Outcome[]>((resolve, reject) => {
      waiting.add({ ...job, resolve, reject });
      if (busyLanes < lanes) void runLane();
    }).finally(() => (unanswered -= job.images.length));
  };
}
