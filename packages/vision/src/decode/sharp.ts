import { InputError, messageOf, once } from '@fewfold/core';
import { damaged, type Format } from '@fewfold/datasets';
import { type Levels, type Range, toBytes } from './levels.js';
import { makeRoomFor } from './make-room.js';
import type { Part, Raster, Window } from './raster.js';
import { checkDimensions, fromCmyk, type Samples } from './samples.js';

const loadSharp = once(async () => {
  const { default: sharp } = await import('sharp');
  sharp.concurrency(1); // images are spread over threads, and `--threads` must hold
  sharp.cache(false); // no image is decoded twice
  return sharp;
});

/** By sharp's name for a depth. Pillow takes 32-bit integers for 8-bit levels. */
const WHITE: Record<string, number> = { ushort: 65535, short: 65535, uint: 255, int: 255 };

/** sharp's names for Pillow's filters. */
const KERNELS = { bilinear: 'linear', bicubic: 'cubic', lanczos: 'lanczos3', nearest: 'nearest' } as const;
/** sharp decodes at half the size from here on. */
const LEAST_SHRINK = 3;

/** The first frame, in 8 bits. As in Pillow, colour profiles and a decoder's mere warnings are ignored. */
export async function decodeWithSharp(
  bytes: Uint8Array,
  format: Format,
  autoOrient: boolean,
  range?: Range,
): Promise<Samples> {
  const opened = await open(bytes, format, autoOrient);
  const { depth, isDeep } = opened;
  return isDeep && (range || depth === 'float') ? toBytes(await levelsOf(opened), range) : samplesOf(opened);
}

/** What is about to become of an image. */
export interface Reduction {
  /** From its size to the size that it is wanted at, both [height, width]. */
  sizeFor(size: readonly [number, number]): readonly [number, number];
  readonly filter: keyof typeof KERNELS;
}

/**
 * A JPEG at its wanted size, by way of libjpeg's decoding at a half, a quarter or an eighth, which skips most of
 * the inverse DCT. `undefined` where sharp would not do that: the image is too small, or CMYK.
 */
export async function reduceWithSharp(
  bytes: Uint8Array,
  autoOrient: boolean,
  { sizeFor, filter }: Reduction,
): Promise<Raster | undefined> {
  const opened = await open(bytes, 'jpeg', autoOrient);
  const { image, size, space } = opened;
  const [height, width] = sizeFor([size.height, size.width]);
  if (space === 'cmyk' || Math.min(size.height / height, size.width / width) < LEAST_SHRINK) return undefined;
  image.resize(width, height, { fit: 'fill', kernel: KERNELS[filter] });
  return (await samplesOf(opened)) as Raster;
}

/** A part of a JPEG that covers the wanted window. Storing the rest would take a quarter of a large photo's time. */
export async function partWithSharp(
  bytes: Uint8Array,
  autoOrient: boolean,
  windowFor: (size: readonly [number, number]) => Window,
): Promise<Part> {
  const opened = await open(bytes, 'jpeg', autoOrient);
  const { image, size } = opened;
  const { top, left, width } = windowFor([size.height, size.width]);
  // Down to the last row, so that a file that is cut short is still found out.
  image.extract({ top, left, width, height: size.height - top });
  return { ...((await samplesOf(opened)) as Raster), within: { ...size, top, left } };
}

/** The stored values, where they have more than 8 bits. */
export async function levelsWithSharp(bytes: Uint8Array, format: Format): Promise<Levels | undefined> {
  const opened = await open(bytes, format, false);
  return opened.isDeep ? levelsOf(opened) : undefined;
}

async function open(bytes: Uint8Array, format: Format, autoOrient: boolean) {
  const fail = (error: unknown): never => {
    const [reason] = messageOf(error).trim().split('\n');
    if (reason.includes('samples out of range'))
      throw new InputError('it is a TIFF of 64-bit values, or a damaged one. Save it as float32.');
    throw damaged(format, reason.replace(/^Input buffer has |: *$/g, ''));
  };
  const sharp = await loadSharp();
  const image = sharp(bytes, { autoOrient, ignoreIcc: true, failOn: 'error', limitInputPixels: false });
  const { width, height, autoOrient: upright, space, channels, depth } = await image.metadata().catch(fail);
  checkDimensions(width, height);
  await makeRoomFor(width * height);
  if (space !== 'cmyk' && channels > (space === 'b-w' || space === 'grey16' ? 2 : 4))
    throw new InputError(`it has ${channels} bands, which are not marked as RGB. Save it as grey or RGB.`);
  const isDeep = (depth === 'float' || depth in WHITE) && !/cmyk|lab/.test(space);
  return { image, size: autoOrient ? upright : { width, height }, space, channels, depth, isDeep, fail };
}

type Opened = Awaited<ReturnType<typeof open>>;

async function samplesOf({ image, space, channels, fail }: Opened): Promise<Samples> {
  if (space === 'cmyk') image.pipelineColourspace('cmyk').toColourspace('cmyk');
  else image.toColourspace(channels === 1 ? 'b-w' : 'srgb');
  const { data, info } = await image.raw().toBuffer({ resolveWithObject: true }).catch(fail);
  const samples = { width: info.width, height: info.height, channels: info.channels, data };
  return space === 'cmyk' ? fromCmyk(samples) : samples;
}

async function levelsOf({ image, space, depth, fail }: Opened): Promise<Levels> {
  // sharp passes all 16-bit values through an unsigned type, which would clip a CT scan at zero.
  const lift = depth === 'short' ? 2 ** 15 : 0;
  if (lift) image.linear(1, lift);
  const raw = image.pipelineColourspace(space).toColourspace(space).raw({ depth: 'float' });
  const { data: bytes, info } = await raw.toBuffer({ resolveWithObject: true }).catch(fail);
  const data = new Float32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
  if (lift) for (let i = 0; i < data.length; i++) data[i] -= lift;
  const { width, height, channels } = info;
  return { width, height, channels, data, white: WHITE[depth], isDeep: true };
}

export async function encodePng({ width, height, channels, data }: Raster): Promise<Uint8Array> {
  const sharp = await loadSharp();
  return sharp(data, { raw: { width, height, channels } })
    .toColourspace(channels === 1 ? 'b-w' : 'srgb')
    .png()
    .toBuffer();
}
