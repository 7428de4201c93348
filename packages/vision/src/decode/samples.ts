import { InputError, type PreprocessSteps } from '@fewfold/core';
import { LIMITS } from '@fewfold/datasets';
import type { Raster } from './raster.js';

/** What a decoder gives: a raster whose pixels may end in an alpha byte (2 or 4 channels). */
export interface Samples extends Omit<Raster, 'channels'> {
  readonly channels: number;
}

/** Call it on a header's figures, before any memory is taken. */
export function checkDimensions(width: number, height: number): void {
  if (width * height <= LIMITS.pixels && Math.max(width, height) <= LIMITS.side) return;
  throw new InputError(
    `it has ${width}x${height} pixels, and the limit is ${LIMITS.pixels / 1e6} megapixels ` +
      `or ${LIMITS.side} on a side. Shrink it.`,
  );
}

/** Lays pixels on a background, rounding as Pillow's `alpha_composite` does, or drops their alpha. */
export function flatten(samples: Samples, background: NonNullable<PreprocessSteps['background']>): Raster {
  if (samples.channels % 2 === 1) return samples as Raster;
  const { width, height, data: from } = samples;
  const channels = samples.channels === 2 ? 1 : 3;
  const behind = background === 'white' ? 255 : 0;
  const opaque = background === 'none' ? 255 : 0;
  const data = new Uint8Array(width * height * channels);
  for (let at = 0, to = 0; to < data.length; at += channels + 1) {
    const alpha = from[at + channels] | opaque;
    const rest = behind * (255 - alpha);
    for (let c = 0; c < channels; c++) data[to++] = divideBy255(from[at + c] * alpha + rest);
  }
  return { width, height, channels, data };
}

/** Pillow's `convert("RGB")`, which uses no colour profile: red is (1 − C)(1 − K), and so on. */
export function fromCmyk({ width, height, channels, data: from }: Samples): Raster {
  const data = new Uint8Array(width * height * 3);
  for (let at = 0, to = 0; to < data.length; at += channels) {
    const light = 255 - from[at + 3];
    for (let c = 0; c < 3; c++) data[to++] = light - divideBy255(from[at + c] * light);
  }
  return { width, height, channels: 3, data };
}

/** Rounded to the nearest integer. */
function divideBy255(value: number): number {
  return (value + 128 + ((value + 128) >> 8)) >> 8;
}

/** The `index`-th value of a row that starts at `row` and packs `depth` bits a value, high bits first. */
export function unpackBits(bytes: Uint8Array, row: number, index: number, depth: number): number {
  const bit = index * depth;
  return (bytes[row + (bit >> 3)] >> (8 - depth - (bit & 7))) & ((1 << depth) - 1);
}
