import type { ImageRef, Reporter, Vector } from '@fewfold/core';
import { digestOf, hasDigest, sourceOf } from '@fewfold/datasets';
import type { EmbeddingStore } from '../cache/embedding-store.js';

type Delivery = (images: readonly ImageRef[], vectors: readonly Vector[]) => void;

export interface Embedder {
  readonly label: string;
  /** Sees images when they are first asked for, stored or not. */
  inspect(images: readonly ImageRef[]): Promise<void>;
  /** `stored` asks for results that do not depend on which images come together. */
  compute(images: readonly ImageRef[], stored: boolean, deliver: Delivery): Promise<unknown>;
}

/** One encoder's embeddings: from memory, else from the store, else computed. Each image is computed once. */
export class Embeddings {
  /** How many it has had to compute. */
  computed = 0;
  // Weak, so that a server does not keep the embedding of every query that it ever saw.
  readonly #known = new WeakMap<ImageRef, Vector>();
  readonly #pending = new WeakMap<ImageRef, Promise<unknown>>();

  constructor(
    private readonly embedder: Embedder,
    private readonly reporter: Reporter,
    private readonly store?: EmbeddingStore,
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
    await Promise.all([work, this.embedder.inspect(fresh), ...waits]);
    return images.map((image) => this.#known.get(image) as Vector);
  }

  accept(images: readonly ImageRef[], vectors: readonly Vector[], stored: boolean): void {
    for (const [i, image] of images.entries()) {
      if (this.#known.has(image)) continue;
      this.#known.set(image, vectors[i]);
      if (stored && sourceOf(image).kind !== 'raster') this.store?.add(digestOf(image), vectors[i]);
    }
  }

  /** Makes what was accepted last. */
  flush(): void {
    this.store?.flush();
  }

  /** Takes what the store has of these images, and says whether it is to get the rest. */
  #recall(images: readonly ImageRef[]): boolean {
    // Pixels made in memory, such as an explanation's occlusions, are not seen twice. A read-only store holds only
    // images that were hashed to fill it, so a query is spared being read and hashed on this thread.
    const mayBeStored = this.store?.readOnly
      ? hasDigest
      : (image: ImageRef) => sourceOf(image).kind !== 'raster';
    const lasting = this.store ? images.filter(mayBeStored) : [];
    if (lasting.length === 0) return false;
    this.store?.read(lasting.map(digestOf)).forEach((vector, i) => {
      if (vector) this.#known.set(lasting[i], vector);
    });
    return !this.store?.readOnly;
  }

  async #compute(images: readonly ImageRef[], stored: boolean): Promise<void> {
    if (images.length === 0) return;
    const progress = this.reporter.progress(this.embedder.label, images.length);
    try {
      await this.embedder.compute(images, stored, (job, vectors) => {
        this.accept(job, vectors, stored);
        this.computed += job.length;
        progress.advance(job.length);
      });
    } finally {
      this.flush();
      progress.finish();
    }
  }
}
