import { createRandom } from '@fewfold/core';
import { randomWarp, render, UNCHANGED } from './augment.js';
import type { ImageSet, Normalisation } from './images.js';
import type { Recipe } from './recipes.js';

export interface Batch {
  /** [images, height, width, channels] */
  readonly pixels: Float32Array;
  readonly labels: Int32Array;
}

/** A step's batch follows from the fit seed and the step alone, so a resumed run sees what an unbroken one would. */
export class Batches {
  readonly perEpoch: number;
  /** With augmentation, class c is 2c and its mirror image 2c + 1. */
  readonly classes: number;
  readonly #size: number;
  #shuffled = { epoch: -1, order: [] as number[] };

  constructor(
    private readonly images: ImageSet & Normalisation,
    private readonly recipe: Pick<Recipe, 'augment' | 'batchSize'>,
    private readonly fitSeed: number,
  ) {
    this.#size = Math.min(recipe.batchSize, images.pixels.length);
    this.perEpoch = Math.ceil(images.pixels.length / this.#size);
    this.classes = images.classes * (recipe.augment ? 2 : 1);
  }

  at(step: number): Batch {
    const { images } = this;
    const { augment } = this.recipe;
    const order = this.#orderIn(Math.floor(step / this.perEpoch));
    const random = createRandom(this.fitSeed, `pretrain/augment/${step}`);
    const length = images.pixels[0].length;
    const pixels = new Float32Array(this.#size * length);
    const labels = new Int32Array(this.#size);
    for (let row = 0; row < this.#size; row++) {
      // The last batch wraps round: a short one would give poor batch statistics.
      const index = order[((step % this.perEpoch) * this.#size + row) % order.length];
      const mirrored = augment && random.next() < 0.5;
      const warp = augment ? randomWarp(images.size, mirrored, random) : UNCHANGED;
      render(images.pixels[index], warp, images, pixels.subarray(row * length));
      labels[row] = augment ? 2 * images.labels[index] + Number(mirrored) : images.labels[index];
    }
    return { pixels, labels };
  }

  #orderIn(epoch: number): number[] {
    if (this.#shuffled.epoch !== epoch) {
      const { length } = this.images.pixels;
      const order = createRandom(this.fitSeed, `pretrain/order/${epoch}`).sample(length, length);
      this.#shuffled = { epoch, order };
    }
    return this.#shuffled.order;
  }
}
