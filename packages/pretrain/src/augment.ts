import type { Random } from '@fewfold/core';
import type { ImageFormat } from './images.js';

/** Where an output pixel (x, y) is read from: (a·x + b·y + dx, c·x + d·y + dy), about the image's centre. */
export type Warp = readonly [a: number, b: number, c: number, d: number, dx: number, dy: number];

const UNCHANGED: Warp = [1, 0, 0, 1, 0, 0];

/** A slight random stretch, turn, shear and shift. Half of them also mirror the image, and have a negative `a`. */
export function randomWarp(size: number, random: Random): Warp {
  const mirrored = random.next() < 0.5;
  const within = (limit: number) => limit * (2 * random.next() - 1);
  const [a, b, c, d] = [mirrored ? -1 : 1, 0, 0, 1].map((value) => value + within(0.12));
  return [a, b, c, d, within(0.1 * size), within(0.1 * size)];
}

/** Images as [images, height, width, channels], warped and normalised. Bilinear; the edge repeats outward. */
export function render(images: Uint8Array[], format: ImageFormat, warps: Warp[] = []): Float32Array {
  const { size, channels, mean, std } = format;
  const pixels = new Float32Array(images.length * images[0].length);
  const last = size - 1;
  const centre = last / 2;
  let to = 0;
  for (const [row, image] of images.entries()) {
    const [a, b, c, d, dx, dy] = warps[row] ?? UNCHANGED;
    for (let y = -centre; y <= centre; y++) {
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
          pixels[to++] = ((upper + down * (lower - upper)) / 255 - mean[channel]) / std[channel];
        }
      }
    }
  }
  return pixels;
}
