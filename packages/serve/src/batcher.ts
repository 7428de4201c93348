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
  resolve(outcomes: readonly Outcome[]): void;
  reject(error: unknown): void;
}

/**
 * Gives the classifier `lanes` calls at a time. A job never waits for company, but those that have to wait for a
 * lane go in one call, unless that could change their answers.
 */
export class Batcher {
  readonly #waiting = new Set<Waiting>();
  #busyLanes = 0;
  /** Waiting or running. */
  #images = 0;

  constructor(
    private readonly classifier: Served,
    private readonly lanes: number,
  ) {}

  classify(job: Job): Promise<readonly Outcome[]> {
    this.#images += job.images.length;
    return new Promise<readonly Outcome[]>((resolve, reject) => {
      this.#waiting.add({ ...job, resolve, reject });
      if (this.#busyLanes < this.lanes) void this.#runLane();
    }).finally(() => {
      this.#images -= job.images.length;
    });
  }

  async #runLane(): Promise<void> {
    this.#busyLanes++;
    for (let batch = this.#nextBatch(); batch.length > 0; batch = this.#nextBatch()) await this.#run(batch);
    this.#busyLanes--;
  }

  /** The oldest job, and others like it up to one lane's share of the work, so that no lane is left idle. */
  #nextBatch(): Waiting[] {
    const batch: Waiting[] = [];
    let room = this.classifier.transductive ? 0 : Math.min(Math.ceil(this.#images / this.lanes), MOST_MERGED);
    for (const job of this.#waiting) {
      if (batch.length > 0 && room <= 0) break;
      if (batch.length > 0 && (job.images.length > room || !isSame(job.rejection, batch[0].rejection)))
        continue;
      this.#waiting.delete(job);
      if (job.signal.aborted) job.reject(new InputError('the request was given up.'));
      else {
        batch.push(job);
        room -= job.images.length;
      }
    }
    return batch;
  }

  async #run(batch: readonly Waiting[]): Promise<void> {
    try {
      const images = batch.flatMap((job) => job.images);
      const outcomes = [...(await this.classifier.classifyEach(images, batch[0].rejection))];
      for (const job of batch) job.resolve(outcomes.splice(0, job.images.length));
    } catch (error) {
      if (batch.length === 1) batch[0].reject(error);
      // Only the job that is at fault should fail.
      else for (const job of batch) await this.#run([job]);
    }
  }
}

function isSame(a: Rejection, b: Rejection): boolean {
  return a.reject === b.reject && a.keep === b.keep;
}
