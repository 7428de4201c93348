import { type ByteStore, type ImageRef, inLanes, memo } from '@fewfold/core';
import { sourceOf } from '@fewfold/datasets';
import { LRUCache } from 'lru-cache';
import { watchRange } from './decode/range-watch.js';
import { arrange, type ImageFeed } from './onnx/image-input.js';
import type { PixelPlan } from './preprocess/plan.js';
import { storedPixels } from './stored-image.js';
import { jobsOf, onWorker } from './workers.js';

/** Preprocesses images on the worker threads, and keeps the latest for graphs that must see every episode anew. */
export class PixelLoader {
  readonly #kept: LRUCache<object, Float32Array>;
  /** By feed and image. The cache holds its keys, and must not hold an upload's bytes with them. */
  readonly #keys = new Map<string, WeakMap<ImageRef, object>>();
  readonly #rangeChecks = new Map<string, ReturnType<typeof watchRange>>();

  constructor(
    private readonly threads: number,
    private readonly warn: (message: string) => void,
    private readonly store?: ByteStore,
    mostBytes: number = 256 * 2 ** 20,
  ) {
    this.#kept = new LRUCache({ maxSize: mostBytes, sizeCalculation: ({ byteLength }) => byteLength });
  }

  checkRange(images: readonly ImageRef[], { plan }: ImageFeed): Promise<void> {
    const watch = () => watchRange(plan, this.warn, this.store);
    const check = memo(this.#rangeChecks, `${plan.range}`, watch);
    return check(images);
  }

  async images(images: readonly ImageRef[], { plan, channelsLast }: ImageFeed): Promise<Float32Array[]> {
    const feed = { plan, channelsLast };
    await this.checkRange(images, feed);
    const keys = memo(this.#keys, JSON.stringify(feed), () => new WeakMap());
    const keyOf = (image: ImageRef): object => memo(keys, image, () => ({}));
    const found = new Map(images.map((image) => [image, this.#kept.get(keyOf(image))]));
    const keep = (image: ImageRef, pixels: Float32Array): void => {
      found.set(image, pixels);
      this.#kept.set(keyOf(image), pixels);
    };
    for (const [image, pixels] of found) {
      const source = sourceOf(image);
      if (!pixels && source.kind === 'stored') keep(image, arrange(storedPixels(source, plan), feed));
    }
    const missing = [...found.keys()].filter((image) => !found.get(image));
    await inLanes(jobsOf(missing, 16), this.threads, async (batch) => {
      const sources = batch.map(sourceOf);
      const pixels = await onWorker(this.threads, (thread) => thread.call('pixels', { sources, feed }));
      for (const [i, image] of batch.entries()) keep(image, pixels[i]);
    });
    return images.map((image) => found.get(image) as Float32Array);
  }

  /** The plans by which any of these images has been loaded. */
  plansFor(images: readonly ImageRef[]): PixelPlan[] {
    return [...this.#keys].flatMap(([feed, keys]) =>
      images.some((image) => keys.has(image)) ? JSON.parse(feed).plan : [],
    );
  }
}

/** Decodes every image, and returns why each damaged one fails. */
export async function findDamaged(
  images: readonly ImageRef[],
  threads: number,
  advance: (images: number) => void = () => {},
): Promise<Map<ImageRef, string>> {
  const found = await inLanes(jobsOf(images, 32), 2 * threads, async (job) => {
    const faults = await onWorker(threads, (thread) => thread.call('faults', job.map(sourceOf)));
    advance(job.length);
    return faults.flatMap((fault, i) => (fault === null ? [] : [[job[i], fault] as const]));
  });
  return new Map(found.flat());
}
