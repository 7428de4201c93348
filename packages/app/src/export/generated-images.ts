// Images on which to compare a graph with the scorer that wrote it.
import type { ImageRef, Random } from '@fewfold/core';
import { imageFromRaster, type Raster } from '@fewfold/datasets';
import type { PixelPlan } from '@fewfold/vision';

/** Odd, so that a graph with a fixed batch must pad. */
const BATCH = 5;

export function generatedImages([height, width]: readonly number[], random: Random): ImageRef[] {
  return Array.from({ length: BATCH }, () =>
    imageFromRaster(picture(Math.ceil(height), Math.ceil(width), random)),
  );
}

/** The height and width of an image that a plan does not resize. */
export function ownSize(plan?: PixelPlan): readonly number[] {
  if (!plan) return [32, 32];
  const { preCrop, resize, crop, height, width, transpose } = plan;
  const final = transpose ? [width, height] : [height, width];
  return preCrop ?? (typeof resize !== 'number' ? resize : crop && [resize, resize]) ?? final;
}

/** Waves of colour with some grain: a model tells these apart, where it answers all noise alike. */
function picture(height: number, width: number, random: Random): Raster {
  const waves = [0, 1, 2].map(() => [
    12 * random.normal(),
    12 * random.normal(),
    7 * random.next(),
    255 * random.next(),
  ]);
  const data = new Uint8ClampedArray(height * width * 3).map((_, i) => {
    const [down, across, phase, level] = waves[i % 3];
    const [y, x] = [Math.floor(i / 3 / width) / height, (Math.floor(i / 3) % width) / width];
    return level + 60 * Math.sin(down * y + across * x + phase) + 30 * (random.next() - 0.5);
  });
  return { height, width, channels: 3, data: new Uint8Array(data.buffer) };
}

/** [images, height, width, 3] */
export function batchOf(rasters: readonly Raster[]) {
  const [{ height, width }] = rasters;
  const size = height * width * 3;
  const data = new Float32Array(rasters.length * size);
  for (const [row, { channels, data: pixels }] of rasters.entries())
    for (let i = 0; i < size; i++) data[row * size + i] = pixels[channels === 1 ? Math.floor(i / 3) : i];
  return { shape: [rasters.length, height, width, 3], data };
}
