import { memo } from '@fewfold/core';
import type { Raster } from '@fewfold/datasets';

export interface Regions {
  readonly count: number;
  /** The region of each pixel, row by row. */
  readonly labels: Int32Array;
}

/** Pixels with the same key share a region. Regions are numbered in reading order. */
export function regionsBy(area: number, keyOf: (pixel: number) => number): Regions {
  const numbers = new Map<number, number>();
  const labels = Int32Array.from({ length: area }, (_, pixel) =>
    memo(numbers, keyOf(pixel), () => numbers.size),
  );
  return { labels, count: numbers.size };
}

export function gridOf({ width, height }: Raster, rows: number, cols: number): Regions {
  return regionsBy(width * height, (pixel) => {
    const [y, x] = [Math.floor(pixel / width) + 0.5, (pixel % width) + 0.5];
    return Math.floor((y * rows) / height) * cols + Math.floor((x * cols) / width);
  });
}
