import { chunks, type ImageRef, inLanes, type Reporter, type Vector } from '@fewfold/core';
import type { EmbeddingStore } from '../cache/embedding-store.js';
import { digestOf, sourceOf } from '../image-ref.js';

export interface Embedder {
  readonly label: string;
  /** Images per job, and jobs at a time. */
  readonly jobSize: number;
  readonly lanes: number;
  /** `stored` asks for results that do not depend on which images come together. */
  compute(images: readonly ImageRef[], stored: boolean): Promise<Vector[]>;
}

/** One encoder's embeddings: from memory, else from the store, else computed. Each image is computed once. */
export class Embeddings {
  // Weak, so that a server does not keep the embedding of every query that it ever saw.
  readonly #known = new WeakMap<ImageRef, Vector>();
  readonly #pending = new WeakMap<ImageRef, Promise<void>>();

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
    const work = this.#fetch(fresh).finally(() => {
      for (const image of fresh) this.#pending.delete(image);
    });
    for (const image of fresh) this.#pending.set(image, work);
    await Promise.all([work, ...waits]);
    return images.map((image) => this.#known.get(image) as Vector);
  }

  async #fetch(images: readonly ImageRef[]): Promise<void> {
    // Pixels made in memory, such as an explanation's occlusions, are not seen twice.
    const lasting = this.store ? images.filter((image) => sourceOf(image).kind !== 'raster') : [];
    if (lasting.length > 0) {
      this.store?.read(lasting.map(digestOf)).forEach((vector, i) => {
        if (vector) this.#known.set(lasting[i], vector);
      });
    }
    const missing = images.filter((image) => !this.#known.has(image));
    if (missing.length === 0) return;
    const { label, jobSize, lanes } = this.embedder;
    const progress = this.reporter.progress(label, missing.length);
    try {
      await inLanes(chunks(missing, jobSize), lanes, async (job) => {
        const stored = lasting.length > 0 && !this.store?.readOnly;
        const vectors = await this.embedder.compute(job, stored);
        job.forEach((image, i) => {
          this.#known.set(image, vectors[i]);
          if (stored && sourceOf(image).kind !== 'raster') this.store?.add(digestOf(image), vectors[i]);
        });
        progress.advance(job.length);
      });
    } finally {
      this.store?.flush();
      progress.finish();
    }
  }
}
