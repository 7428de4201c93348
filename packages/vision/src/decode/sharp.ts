import { messageOf, once } from '@fewfold/core';
import type { Format } from './format.js';
import type { Raster } from './raster.js';
import { checkDimensions, damaged, fromCmyk, type Samples } from './samples.js';

const loadSharp = once(async () => {
  const { default: sharp } = await import('sharp');
  sharp.concurrency(1); // images are spread over threads, and `--threads` must hold
  sharp.cache(false); // no image is decoded twice
  return sharp;
});

/** The first frame, in 8 bits. As in Pillow, colour profiles and a decoder's mere warnings are ignored. */
export async function decodeWithSharp(
  bytes: Uint8Array,
  format: Format,
  autoOrient: boolean,
): Promise<Samples> {
  const fail = (error: unknown): never => {
    throw damaged(
      format,
      messageOf(error)
        .trim()
        .split('\n')[0]
        .replace(/^Input buffer has |: *$/g, ''),
    );
  };
  const sharp = await loadSharp();
  const image = sharp(bytes, { autoOrient, ignoreIcc: true, failOn: 'error', limitInputPixels: false });
  const { width, height, space, channels } = await image.metadata().catch(fail);
  checkDimensions(width, height);
  if (space === 'cmyk') image.pipelineColourspace('cmyk').toColourspace('cmyk');
  else image.toColourspace(channels === 1 ? 'b-w' : 'srgb');
  const { data, info } = await image.raw().toBuffer({ resolveWithObject: true }).catch(fail);
  const samples = { width: info.width, height: info.height, channels: info.channels, data };
  return space === 'cmyk' ? fromCmyk(samples) : samples;
}

export async function encodePng({ width, height, channels, data }: Raster): Promise<Uint8Array> {
  const sharp = await loadSharp();
  return sharp(data, { raw: { width, height, channels } })
    .toColourspace(channels === 1 ? 'b-w' : 'srgb')
    .png()
    .toBuffer();
}
