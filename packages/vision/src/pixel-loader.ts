import { chunks, type ImageRef, inLanes, memo, stack, type Tensor } from '@fewfold/core';
import { sourceOf } from './image-ref.js';
import { type ImageFeed, imageShape } from './onnx/image-input.js';
import { onWorker } from './workers.js';

/** Pixels are kept for graphs that must see every episode anew, up to this many bytes. */
const BUDGET = 256 * 2 ** 20;

/** Preprocesses images on the worker threads. */
export class PixelLoader {
  readonly #kept = new Map<string, WeakMap<ImageRef, Float32Array>>();
  #bytes = 0;

  constructor(private readonly threads: number) {}

  async images(images: readonly ImageRef[], { plan, channelsLast }: ImageFeed): Promise<Float32Array[]> {
    const feed = { plan, channelsLast };
    const kept = memo(this.#kept, JSON.stringify(feed), () => new WeakMap());
    const loaded = new Map<ImageRef, Float32Array>();
    const missing = [...new Set(images.filter((image) => !kept.has(image)))];
    await inLanes(chunks(missing, 16), this.threads, async (batch) => {
      const sources = batch.map(sourceOf);
      const pixels = await onWorker(this.threads, (thread) => thread.call('pixels', { sources, feed }));
      batch.forEach((image, i) => {
        this.#bytes += pixels[i].byteLength;
        (this.#bytes <= BUDGET ? kept : loaded).set(image, pixels[i]);
      });
    });
    return images.map((image) => kept.get(image) ?? (loaded.get(image) as Float32Array));
  }

  async tensor(images: readonly ImageRef[], feed: ImageFeed): Promise<Tensor> {
    return { shape: [images.length, ...imageShape(feed)], data: stack(await this.images(images, feed)).data };
  }
}

/** Decodes every image, and returns why each damaged one fails. */
export async function findDamaged(
  images: readonly ImageRef[],
  threads: number,
  advance: (images: number) => void = () => {},
): Promise<Map<ImageRef, string>> {
  const faults = await inLanes(chunks(images, 32), 2 * threads, async (batch) => {
    const ofBatch = await onWorker(threads, (thread) => thread.call('faults', batch.map(sourceOf)));
    advance(batch.length);
    return ofBatch;
  });
  return new Map(faults.flat().flatMap((fault, i) => (fault === null ? [] : [[images[i], fault]])));
}
