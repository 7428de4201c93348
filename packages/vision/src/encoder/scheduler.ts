import { groupBy, type ImageRef, inLanes, meanOf, memo, type Tensor, type View } from '@fewfold/core';
import { sourceOf } from '@fewfold/datasets';
import { jobsOf } from '../decode/jobs.js';
import type { Model } from '../onnx/model.js';
import { onWorker } from '../workers.js';
import type { Batching, Feed, Readout } from './embed-batch.js';

/** One encoder's request for the embeddings of some images. */
export interface Order {
  readonly model: Model;
  readonly feed: Feed;
  /** Their embeddings are averaged. */
  readonly views: readonly View[];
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

  #running = 0;
  #hasHadLoneImage = false;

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
      this.#running++;
      void Promise.allSettled([done]).then(() => this.#running--);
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
    const isLone = this.#isLone(orders, images);
    const readers = orders.flatMap((order) => {
      const model = isLone ? order.model.onAllThreads() : order.model;
      return order.views.map((view) => ({ ...order, model, order, view }));
    });
    const byPass = groupBy(readers, ({ model, feed, view, batching }) =>
      JSON.stringify([model.id, feed, view, batching]),
    );
    const sharing = [...byPass.values()];
    const passes = sharing.map((group) => {
      const [{ model, feed, view, batching }] = group;
      return { id: model.id, feed, view, batching, readouts: group.map(({ readout }) => readout) };
    });
    const batchSize = Math.max(...orders.map(({ batching }) => batching.size));
    // A few large images are spread over the threads.
    const jobSize = batchSize > 1 ? 2 * batchSize : Math.min(4, Math.ceil(images.length / this.threads));
    // Two lanes a thread, so that a worker's next job is waiting when it ends one.
    return inLanes(jobsOf(images, jobSize), 2 * this.threads, async (job) => {
      const results = await onWorker(isLone ? 1 : this.threads, async (thread) => {
        for (const [{ model }] of sharing) await model.loadInto(thread);
        return (await thread.call('embed', { sources: job.map(sourceOf), passes })).flat();
      });
      const tensors = new Map(sharing.flat().map((reader, i) => [reader, results[i]]));
      for (const order of orders) {
        const views = readers
          .filter((reader) => reader.order === order)
          .map((reader) => tensors.get(reader) as Tensor);
        try {
          order.deliver(job, { shape: views[0].shape, data: meanOf(views.map(({ data }) => data)) });
        } catch (error) {
          onRefusal(order, error);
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
    const isLarge = ({ model, batching }: Order) => model.settings.device === 'cpu' && batching.size === 1;
    if (images.length > 1 || this.threads === 1 || this.#running > 0 || !orders.every(isLarge)) return false;
    const isRepeated = this.#hasHadLoneImage;
    this.#hasHadLoneImage = true;
    return isRepeated;
  }
}

/** Sorts the images by which orders want them. */
function groupsOf(orders: readonly Order[]): { orders: Order[]; images: ImageRef[] }[] {
  const ordersByImage = new Map<ImageRef, number[]>();
  for (const [i, { images }] of orders.entries())
    for (const image of images) memo(ordersByImage, image, () => []).push(i);
  const groups = groupBy([...ordersByImage], ([, places]) => places.join());
  return [...groups.values()].map((group) => ({
    orders: group[0][1].map((i) => orders[i]),
    images: group.map(([image]) => image),
  }));
}
