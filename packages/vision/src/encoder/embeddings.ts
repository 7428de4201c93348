import type { ImageRef, Reporter, Vector } from '@fewfold/core';
import type { EmbeddingStore } from '../cache/embedding-store.js';
import { digestOf, hasDigest, sourceOf } from '../image-ref.js';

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
    const missing = new Set(images.filter((_, i) => !vectors[i]));
    const fresh = [...missing].filter((image) => !this.#pending.has(image));
    const waits = new Set([...missing].map((image) => this.#pending.get(image)));
    const work = Promise.all([this.#fetch(fresh), this.embedder.inspect(fresh)]).finally(() => {
      for (const image of fresh) this.#pending.delete(image);
    });
    for (const image of fresh) this.#pending.set(image, work);
    await Promise.all([work, ...waits]);
    return images.map((image) => this.#known.get(image) as Vector);
  }

  async #fetch(images: readonly ImageRef[]): Promise<void> {
    // Pixels made in memory, such as an explanation's occlusions, are not seen twice. A read-only store holds only
    // images that were hashed to fill it, so a query is spared being read and hashed on this thread.
    const mayBeStored = this.store?.readOnly
      ? hasDigest
      : (image: ImageRef) => sourceOf(image).kind !== 'raster';
    const lasting = this.store ? images.filter(mayBeStored) : [];
    if (lasting.length > 0) {
      this.store?.read(lasting.map(digestOf)).forEach((vector, i) => {
        if (vector) this.#known.set(lasting[i], vector);
      });
    }
    const missing = images.filter((image) => !this.#known.has(image));
    if (missing.length === 0) return;
    const progress = this.reporter.progress(this.embedder.label, missing.length);
    const stored = lasting.length > 0 && !this.store?.readOnly;
    try {
      await this.embedder.compute(missing, stored, (job, vectors) => {
        job.forEach((image, i) => {
          this.#known.set(image, vectors[i]);
          if (stored && sourceOf(image).kind !== 'raster') this.store?.add(digestOf(image), vectors[i]);
        });
        this.computed += job.length;
        progress.advance(job.length);
      });
    } finally {
      this.store?.flush();
      progress.finish();
    }
  }
}
