import { createRandom } from '@fewfold/core';
import { randomWarp, render } from './augment.js';
import type { ImageFormat, ImageSet } from './images.js';
import type { Recipe } from './recipes.js';

export interface Batches {
  readonly perEpoch: number;
  /** With augmentation, class c is 2c and its mirror image 2c + 1. */
  readonly classes: number;
  at(step: number): [pixels: Float32Array, labels: Int32Array];
}

/** A step's batch follows from the fit seed and the step alone, so a resumed run sees what an unbroken one would. */
export function batchesOf(
  images: ImageSet & ImageFormat,
  { augment, batchSize }: Recipe,
  fitSeed: number,
): Batches {
  const count = images.pixels.length;
  const length = Math.min(batchSize, count);
  const perEpoch = Math.ceil(count / length);
  let shuffled = { epoch: -1, order: [] as number[] };
  const at: Batches['at'] = (step) => {
    const epoch = Math.floor(step / perEpoch);
    if (shuffled.epoch !== epoch) {
      const order = createRandom(fitSeed, `pretrain/order/${epoch}`).sample(count, count);
      shuffled = { epoch, order };
    }
    const first = (step % perEpoch) * length;
    // The last batch wraps round: a short one would give poor batch statistics.
    const rows = Array.from({ length }, (_, i) => shuffled.order[(first + i) % count]);
    const pixels = rows.map((row) => images.pixels[row]);
    const labels = Int32Array.from(rows, (row) => images.labels[row]);
    if (!augment) return [render(pixels, images), labels];
    const random = createRandom(fitSeed, `pretrain/augment/${step}`);
    const warps = rows.map(() => randomWarp(images.size, random));
    const mirrored = warps.map(([a]) => Number(a < 0));
    return [render(pixels, images, warps), labels.map((label, i) => 2 * label + mirrored[i])];
  };
  return { perEpoch, classes: images.classes * (augment ? 2 : 1), at };
}
