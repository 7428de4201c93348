// What both methods share: an image is divided into regions, and is scored with some of them painted out.
import { chunks, memo, type Progress } from '@fewfold/core';
import type { Raster } from '@fewfold/datasets';

export interface Regions {
  readonly count: number;
  /** The region of each pixel, row by row. */
  readonly labels: Int32Array;
}

export interface VariantScorer {
  /** The pair's score with each of these in place of one of its images. */
  score(variants: readonly Raster[]): Promise<number[]>;
  progress(total: number): Progress;
}

/** Variants that are held at once. */
const BATCH = 64;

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

/** A mask has 1 for each region that is kept, and 0 for each that is hidden. */
export async function scoreMasked(
  image: Raster,
  { labels }: Regions,
  masks: readonly (readonly number[])[],
  variantScorer: VariantScorer,
): Promise<number[]> {
  const { channels } = image;
  const fill = medianColour(image);
  const masked = (kept: readonly number[]): Raster => {
    const data = new Uint8Array(image.data);
    for (let pixel = 0; pixel < labels.length; pixel++) {
      if (!kept[labels[pixel]]) for (let c = 0; c < channels; c++) data[pixel * channels + c] = fill[c];
    }
    return { ...image, data };
  };
  const scores: number[] = [];
  const progress = variantScorer.progress(masks.length);
  try {
    for (const batch of chunks(masks, BATCH)) {
      scores.push(...(await variantScorer.score(batch.map(masked))));
      progress.advance(batch.length);
    }
  } finally {
    progress.finish();
  }
  return scores;
}

/** For a drawing this is the paper, so that hiding a stroke erases it. A grey box would be a new mark. */
function medianColour({ data, channels }: Raster): number[] {
  return Array.from({ length: channels }, (_, c) => {
    const levels = data.filter((_, i) => i % channels === c).sort();
    return levels[levels.length >> 1];
  });
}
