import { createRandom, type Split } from '@fewfold/core';
import { imageFromRaster } from '@fewfold/datasets';

/** Each class is a blocky pattern of its own under fresh noise. */
export function patterns(name: string, classes: number, images: number, channels: 1 | 3 = 1): Split {
  const random = createRandom(0, name);
  return Array.from({ length: classes }, (_, label) => {
    const blocks = Array.from({ length: 16 * channels }, () => 127 * random.int(2));
    const draw = () =>
      new Uint8Array(256 * channels).map((_, i) => {
        const pixel = Math.floor(i / channels);
        return blocks[(4 * (pixel >> 6) + ((pixel & 15) >> 2)) * channels + (i % channels)] + random.int(128);
      });
    return {
      name: `${name}-${label}`,
      images: Array.from({ length: images }, () =>
        imageFromRaster({ width: 16, height: 16, channels, data: draw() }),
      ),
    };
  });
}

export function largestDifference(a: ArrayLike<number>, b: ArrayLike<number>): number {
  if (a.length !== b.length) return Number.POSITIVE_INFINITY;
  return Array.from(a).reduce((most, value, i) => Math.max(most, Math.abs(value - b[i])), 0);
}
