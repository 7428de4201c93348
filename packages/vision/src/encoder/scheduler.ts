import { chunks, type ImageRef, inLanes, memo, type Tensor } from '@fewfold/core';
import { sourceOf } from '../image-ref.js';
import type { Model } from '../onnx/model.js';
import type { View } from '../preprocess/views.js';
import { onWorker } from '../workers.js';
import type { Batching, Feed, Readout } from './embed-batch.js';

/** One encoder's request for the embeddings of some images. */
export interface Order {
  readonly model: Model;
  readonly feed: Feed;
  readonly view: View;
  readonly batching: Batching;
  readonly readout: Readout;
  readonly images: readonly ImageRef[];
  /** Takes a few of them at a time, as [images, …]. */
  deliver(images: readonly ImageRef[], embeddings: Tensor): void;
}

/**
 * Shares work among the orders that are placed in one turn of the event loop: an image is decoded once for all of
 * them, and a graph runs once for all that read it. Orders with no image in common never share a job, or a failure.
 */
export class Scheduler {
  #orders = new Map<Order, { resolve(done: unknown): void; reject(error: unknown): void }>();

  constructor(private readonly threads: number) {}

  place(order: Order): Promise<unknown> {
    if (this.#orders.size === 0) setImmediate(() => this.#start());
    return new Promise((resolve, reject) => this.#orders.set(order, { resolve, reject }));
  }

  #start(): void {
    const waiting = this.#orders;
    this.#orders = new Map();
    const work = new Map<Order, Promise<unknown>[]>();
    for (const { orders, images } of groupsOf([...waiting.keys()])) {
      // An order that refuses a delivery hears of it first, so that the fault is put down to its scorer.
      const done = this.#run(orders, images, (order, error) => waiting.get(order)?.reject(error));
      for (const order of orders) memo(work, order, () => []).push(done);
    }
    for (const [order, { resolve, reject }] of waiting)
      Promise.all(work.get(order) ?? []).then(resolve, reject);
  }

  #run(
    orders: readonly Order[],
    images: readonly ImageRef[],
    onRefusal: (order: Order, error: unknown) => void,
  ) {
    const sharing = groupBy(orders, ({ model, feed, view, batching }) =>
      JSON.stringify([model.id, feed, view, batching]),
    );
    const passes = sharing.map((readers) => {
      const [{ model, feed, view, batching }] = readers;
      return { id: model.id, feed, view, batching, readouts: readers.map(({ readout }) => readout) };
    });
    const jobSize = Math.max(4, ...orders.map(({ batching }) => 2 * batching.size));
    // Two lanes a thread, so that a worker's next job is waiting when it ends one.
    return inLanes(chunks(images, jobSize), 2 * this.threads, async (job) => {
      const results = await onWorker(this.threads, async (thread) => {
        for (const [{ model }] of sharing) await model.loadInto(thread);
        return thread.call('embed', { sources: job.map(sourceOf), passes });
      });
      const tensors = results.flat();
      for (const [i, order] of sharing.flat().entries()) {
        try {
          order.deliver(job, tensors[i]);
        } catch (error) {
          onRefusal(order, error);
          throw error;
        }
      }
    });
  }
}

/** Sorts the images by which orders want them. */
function groupsOf(orders: readonly Order[]): { orders: Order[]; images: ImageRef[] }[] {
  const wanters = new Map<ImageRef, number[]>();
  for (const [i, { images }] of orders.entries())
    for (const image of images) memo(wanters, image, () => []).push(i);
  return groupBy([...wanters], ([, places]) => places.join()).map((group) => ({
    orders: group[0][1].map((i) => orders[i]),
    images: group.map(([image]) => image),
  }));
}

function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): T[][] {
  const groups = new Map<string, T[]>();
  for (const item of items) memo(groups, keyOf(item), () => []).push(item);
  return [...groups.values()];
}
