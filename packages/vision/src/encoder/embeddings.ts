import {
  concatenate,
  type ImageRef,
  InputError,
  type Reporter,
  rowsOf,
  UnsupportedTaskError,
  type Vector,
} from '@fewfold/core';
import { digestOf, hasDigest, sourceOf } from '@fewfold/datasets';
import type { EmbeddingStore } from '../cache/segments.js';
import type { Model } from '../onnx/model.js';
import type { PixelLoader } from '../pixel-loader.js';
import { type Recipe, runBatch } from './embed-batch.js';
import { readOut } from './pool.js';
import type { Scheduler } from './scheduler.js';

/** What all encoders share. */
export interface Services {
  readonly pixels: PixelLoader;
  readonly scheduler: Scheduler;
  readonly reporter: Reporter;
}

interface Embedder {
  readonly name: string;
  readonly width: number;
  readonly model: Model;
  readonly recipe: Recipe;
}

/** Pixels made in memory, such as an explanation's occlusions, are not seen twice. */
const isLasting = (image: ImageRef): boolean => sourceOf(image).kind !== 'raster';

/** One encoder's embeddings: from memory, else from the store, else computed. Each image is computed once. */
export class Embeddings {
  /** How many it has had to compute. */
  computed = 0;
  // Weak, so that a server does not keep the embedding of every query that it ever saw.
  readonly #known = new WeakMap<ImageRef, Vector>();
  readonly #pending = new WeakMap<ImageRef, Promise<unknown>>();

  /** `plain` belongs to the same encoder with no layers, and gets the start of each embedding that is computed here. */
  constructor(
    private readonly encoder: Embedder,
    private readonly services: Services,
    private readonly store?: EmbeddingStore,
    private readonly plain?: Embeddings,
  ) {}

  async of(images: readonly ImageRef[]): Promise<Vector[]> {
    const vectors = images.map((image) => this.#known.get(image));
    if (!vectors.includes(undefined)) return vectors as Vector[];
    const missing = [...new Set(images.filter((_, i) => !vectors[i]))];
    const fresh = missing.filter((image) => !this.#pending.has(image));
    const waits = new Set(missing.map((image) => this.#pending.get(image)));
    const stored = this.#recall(fresh);
    const unknown = fresh.filter((image) => !this.#known.has(image));
    const work = this.#compute(unknown, stored).finally(() => {
      for (const image of unknown) this.#pending.delete(image);
    });
    for (const image of unknown) this.#pending.set(image, work);
    const check = this.services.pixels.checkRange(fresh, this.encoder.recipe.feed);
    await Promise.all([work, check, ...waits]);
    return images.map((image) => this.#known.get(image) as Vector);
  }

  /** With batch statistics, an embedding holds for its batch alone, and nothing is kept. */
  async ofOneBatch(images: readonly ImageRef[]): Promise<Vector[]> {
    const { name, model, recipe } = this.encoder;
    const { feed, readouts, batchSize, pad: isFixed } = recipe;
    if (isFixed && images.length !== batchSize) {
      throw new UnsupportedTaskError(
        `encoder "${name}" uses batch statistics with a fixed batch of ${batchSize}, and this task has a batch ` +
          `of ${images.length}. Export it with a dynamic batch axis.`,
      );
    }
    const pixels = await this.services.pixels.images(images, feed);
    const outputs = await runBatch(model, feed, pixels, readouts);
    return this.#checked(images, concatenate(readOut(outputs, readouts)));
  }

  /** Takes what the store has of these images, and says whether it is to get the rest. */
  #recall(images: readonly ImageRef[]): boolean {
    const { store } = this;
    // A read-only store holds only images that were hashed to fill it, so a query is spared being read and hashed here.
    const lasting = store ? images.filter(store.readOnly ? hasDigest : isLasting) : [];
    if (!store || lasting.length === 0) return false;
    for (const [i, vector] of store.read(lasting.map(digestOf)).entries())
      if (vector) this.#known.set(lasting[i], vector);
    return !store.readOnly;
  }

  async #compute(images: readonly ImageRef[], stored: boolean): Promise<void> {
    if (images.length === 0) return;
    const { name, model, recipe } = this.encoder;
    const { scheduler, reporter } = this.services;
    const progress = reporter.progress(labelOf(name, recipe), images.length);
    const takers = this.plain ? [this.plain, this] : [this];
    const deliver = (job: readonly ImageRef[], data: Vector): void => {
      const vectors = this.#checked(job, data);
      for (const taker of takers) taker.#accept(job, vectors, stored);
      this.computed += job.length;
      progress.advance(job.length);
    };
    // A kernel may round differently at another batch size, and a warm cache must equal a cold one.
    const pad = recipe.pad || stored;
    try {
      await scheduler.place({ model, recipe: { ...recipe, pad }, images, deliver });
    } finally {
      for (const { store } of takers) store?.flush();
      progress.finish();
    }
  }

  #accept(images: readonly ImageRef[], vectors: readonly Vector[], stored: boolean): void {
    for (const [i, image] of images.entries()) {
      if (this.#known.has(image)) continue;
      const vector = vectors[i].subarray(0, this.encoder.width);
      this.#known.set(image, vector);
      if (stored && isLasting(image)) this.store?.add(digestOf(image), vector);
    }
  }

  #checked(images: readonly ImageRef[], data: Vector): Vector[] {
    const { name, width } = this.encoder;
    for (let i = 0; i < data.length; i++) {
      if (Number.isFinite(data[i])) continue;
      const image = sourceOf(images[Math.floor(i / width)]).name;
      throw new InputError(
        `encoder "${name}" returned ${data[i]} for image ${image}. Check its weights and "preprocess".`,
      );
    }
    return rowsOf({ rows: images.length, cols: width, data });
  }
}

function labelOf(name: string, { views }: Recipe): string {
  const view = views.length > 1 ? `${views.length} views of` : views[0];
  const which = view === 'plain' ? '' : `${view} images `;
  return `embedding ${which}with ${name}`;
}
