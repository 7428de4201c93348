import { groupBy, type ImageRef, inLanes, memo, type Vector } from '@fewfold/core';
import { sourceOf } from '@fewfold/datasets';
import type { Model } from '../onnx/model.js';
import { jobsOf, onWorker } from '../workers.js';
import type { Recipe } from './embed-batch.js';

/** One encoder's request for the embeddings of some images. */
export interface Order {
  readonly model: Model;
  readonly recipe: Recipe;
  readonly images: readonly ImageRef[];
  /** Takes a few of them at a time, end to end. */
  deliver(images: readonly ImageRef[], embeddings: Vector): void;
}

type Placed = Order & { resolve(done: unknown): void; reject(error: unknown): void };

/**
 * Shares work among the orders that are placed in one turn of the event loop: an image is decoded once for all of
 * them, and a graph runs once for all that read it. Orders with no image in common never share a job, or a failure.
 */
export class Scheduler {
  readonly #waiting: Placed[] = [];
  #running = 0;
  #hasHadLoneImage = false;

  constructor(private readonly threads: number) {}

  place(order: Order): Promise<unknown> {
    if (this.#waiting.length === 0) setImmediate(() => this.#start(this.#waiting.splice(0)));
    return new Promise((resolve, reject) => this.#waiting.push({ ...order, resolve, reject }));
  }

  /** Sorts the images by which orders want them. */
  #start(orders: readonly Placed[]): void {
    const wanting = new Map<ImageRef, number[]>();
    for (const [i, { images }] of orders.entries())
      for (const image of images) memo(wanting, image, () => []).push(i);
    const work = orders.map((): Promise<unknown>[] => []);
    const groups = groupBy([...wanting.keys()], (image) => wanting.get(image)?.join());
    for (const images of groups.values()) {
      const places = wanting.get(images[0]) ?? [];
      const sharing = places.map((i) => orders[i]);
      const done = this.#run(sharing, images).finally(() => this.#running--);
      this.#running++;
      for (const i of places) work[i].push(done);
    }
    for (const [i, { resolve, reject }] of orders.entries()) Promise.all(work[i]).then(resolve, reject);
  }

  #run(orders: readonly Placed[], images: readonly ImageRef[]): Promise<unknown> {
    const isLone = this.#isLone(orders, images);
    const models = orders.map(({ model }) => (isLone ? model.onAllThreads() : model));
    const recipes = orders.map(({ recipe }, i) => ({ ...recipe, id: models[i].id }));
    const batchSize = Math.max(...recipes.map((recipe) => recipe.batchSize));
    const perThread = Math.ceil(images.length / this.threads);
    // A few large images are spread over the threads.
    const jobSize = batchSize > 1 ? 2 * batchSize : Math.min(4, perThread);
    // Two lanes a thread, so that a worker's next job is waiting when it ends one.
    return inLanes(jobsOf(images, jobSize), 2 * this.threads, async (job) => {
      const results = await onWorker(isLone ? 1 : this.threads, async (thread) => {
        for (const model of models) await model.loadInto(thread);
        return thread.call('embed', { sources: job.map(sourceOf), recipes });
      });
      for (const [i, { deliver, reject }] of orders.entries()) {
        try {
          deliver(job, results[i]);
        } catch (error) {
          // This order hears of it first, so that the fault is put down to its scorer.
          reject(error);
          throw error;
        }
      }
    });
  }

  /**
   * Whether one large image has all the threads to itself, as a server's only client does. It takes another copy of
   * the model, which the first such image is spared: that may be the only one.
   */
  #isLone(orders: readonly Order[], images: readonly ImageRef[]): boolean {
    const isLarge = ({ model, recipe }: Order) => model.settings.device === 'cpu' && recipe.batchSize === 1;
    const hasSpareThreads = images.length === 1 && this.threads > 1 && this.#running === 0;
    if (!hasSpareThreads || !orders.every(isLarge)) return false;
    const isRepeated = this.#hasHadLoneImage;
    this.#hasHadLoneImage = true;
    return isRepeated;
  }
}
