import type { Random } from '@fewfold/core';
import type { ImageShape, Normalisation } from './images.js';

/** Where an output pixel (x, y) is read from: (a·x + b·y + dx, c·x + d·y + dy), about the image's centre. */
export type Warp = readonly [a: number, b: number, c: number, d: number, dx: number, dy: number];

export const UNCHANGED: Warp = [1, 0, 0, 1, 0, 0];

/** A slight random stretch, turn, shear and shift, of the image or of its mirror image. */
export function randomWarp(size: number, mirrored: boolean, random: Random): Warp {
  const within = (limit: number) => limit * (2 * random.next() - 1);
  const [a, b, c, d] = [mirrored ? -1 : 1, 0, 0, 1].map((value) => value + within(0.12));
  return [a, b, c, d, within(0.1 * size), within(0.1 * size)];
}

/** Writes one image, warped and normalised, into `target`. Bilinear; the edge repeats outward. */
export function render(
  image: Uint8Array,
  [a, b, c, d, dx, dy]: Warp,
  { size, channels, mean, std }: ImageShape & Normalisation,
  target: Float32Array,
): void {
  const last = size - 1;
  const centre = last / 2;
  for (let y = -centre, to = 0; y <= centre; y++) {
    for (let x = -centre; x <= centre; x++) {
      const fromX = Math.min(Math.max(a * x + b * y + dx + centre, 0), last);
      const fromY = Math.min(Math.max(c * x + d * y + dy + centre, 0), last);
      const left = Math.min(fromX | 0, last - 1);
      const top = Math.min(fromY | 0, last - 1);
      const across = fromX - left;
      const down = fromY - top;
      for (let channel = 0; channel < channels; channel++) {
        const above = (top * size + left) * channels + channel;
        const below = above + size * channels;
        const upper = image[above] + across * (image[above + channels] - image[above]);
        const lower = image[below] + across * (image[below + channels] - image[below]);
        target[to++] = ((upper + down * (lower - upper)) / 255 - mean[channel]) / std[channel];
      }
    }
  }
}
