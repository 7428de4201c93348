import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { InputError, messageOf, once } from '@fewfold/core';
import { damaged, type Format } from '@fewfold/datasets';
import type { Sharp } from 'sharp';
import type { Levels } from './levels.js';
import type { Extent } from './raster.js';
import { checkDimensions, fromCmyk, type Samples } from './samples.js';

/** By sharp's name for a depth. Pillow takes 32-bit integers for 8-bit levels. */
const WHITE: Record<string, number> = { ushort: 65535, short: 65535, uint: 255, int: 255 };
const HUGE_PIXELS = 100e6;

/** An image whose header has been read. Steps may be added to `image` before it is decoded. */
export interface Opened {
  readonly image: Sharp;
  readonly size: Extent;
  readonly space: string;
  readonly depth: string;
  readonly isDeep: boolean;
  /** The first frame, in 8 bits. */
  samples(): Promise<Samples>;
  levels(): Promise<Levels>;
}

export const loadSharp = once(async () => {
  const { default: sharp } = await import('sharp');
  sharp.concurrency(1); // images are spread over threads, and `--threads` must hold
  sharp.cache(false); // no image is decoded twice
  return sharp;
});

/** Node has no other way to ask for a collection. The flag affects only contexts that are made while it is set. */
const collector = once((): (() => void) => {
  if (globalThis.gc) return globalThis.gc;
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('globalThis.gc');
  setFlagsFromString('--no-expose-gc');
  return collect;
});

/** As in Pillow, colour profiles and a decoder's mere warnings are ignored. */
export async function openWithSharp(bytes: Uint8Array, format: Format, autoOrient: boolean): Promise<Opened> {
  const fail = (error: unknown): never => {
    const [reason] = messageOf(error).trim().split('\n');
    if (reason.includes('samples out of range'))
      throw new InputError('it is a TIFF of 64-bit values, or a damaged one. Save it as float32.');
    throw damaged(format, reason.replace(/^Input buffer has |: *$/g, ''));
  };
  const sharp = await loadSharp();
  const image = sharp(bytes, { autoOrient, ignoreIcc: true, failOn: 'error', limitInputPixels: false });
  const header = await image.metadata().catch(fail);
  const { width, height, autoOrient: upright, space, channels, depth } = header;
  checkDimensions(width, height);
  // Only the garbage collector frees sharp's pixels, and it would not run until the next huge image was in memory
  // too. Buffers are freed a moment after the collection that finds them dead.
  if (width * height > HUGE_PIXELS) await setImmediate(collector()?.());
  if (space !== 'cmyk' && channels > (space === 'b-w' || space === 'grey16' ? 2 : 4))
    throw new InputError(`it has ${channels} bands, which are not marked as RGB. Save it as grey or RGB.`);

  const decode = async (depth: 'uchar' | 'float'): Promise<Samples> => {
    const { data, info } = await image.raw({ depth }).toBuffer({ resolveWithObject: true }).catch(fail);
    return { width: info.width, height: info.height, channels: info.channels, data };
  };
  const samples = async (): Promise<Samples> => {
    if (space === 'cmyk') image.pipelineColourspace('cmyk').toColourspace('cmyk');
    else image.toColourspace(channels === 1 ? 'b-w' : 'srgb');
    return space === 'cmyk' ? fromCmyk(await decode('uchar')) : decode('uchar');
  };
  const levels = async (): Promise<Levels> => {
    // sharp passes all 16-bit values through an unsigned type, which would clip a CT scan at zero.
    const lift = depth === 'short' ? 2 ** 15 : 0;
    if (lift) image.linear(1, lift);
    image.pipelineColourspace(space).toColourspace(space);
    const { data: raw, ...layout } = await decode('float');
    const data = new Float32Array(raw.buffer, raw.byteOffset, raw.length / 4);
    if (lift) for (let i = 0; i < data.length; i++) data[i] -= lift;
    return { ...layout, data, white: WHITE[depth], isDeep: true };
  };
  const isDeep = (depth === 'float' || depth in WHITE) && !/cmyk|lab/.test(space);
  const size = autoOrient ? upright : { width, height };
  return { image, size, space, depth, isDeep, samples, levels };
}
