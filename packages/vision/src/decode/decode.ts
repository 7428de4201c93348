import { InputError, memo, once, type PreprocessSteps } from '@fewfold/core';
import { type Box, badImage, formatOf, type ImageSource, readSource, readStart } from '@fewfold/datasets';
import { asBuffer } from '@fewfold/datasets/buffers';
import { decodeBmp } from './bmp.js';
import { decodeHeic } from './heic.js';
import { type Levels, type Range, toBytes } from './levels.js';
import { decodeNetpbm } from './netpbm.js';
import { decodeNpy } from './npy.js';
import { cut, type Part, type Raster, turn } from './raster.js';
import { checkDimensions, flatten, type Samples } from './samples.js';
import { openWithSharp } from './sharp.js';
import { decodeSmallJpeg } from './small-jpeg.js';
import { decodeSmallPng } from './small-png.js';

type Decoded = Samples | undefined;

/** What none of these takes is left to sharp. */
const DECODERS: Record<string, (bytes: Buffer) => Decoded | Promise<Decoded>> = {
  png: decodeSmallPng,
  jpeg: decodeSmallJpeg,
  bmp: decodeBmp,
  heic: decodeHeic,
};
const LEVEL_DECODERS: Record<string, (bytes: Buffer) => Levels> = {
  netpbm: decodeNetpbm,
  npy: decodeNpy,
};
/** Where a PNG gives its bits a value. */
const PNG_DEPTH = 24;

export type DecodeOptions = Pick<PreprocessSteps, 'orient' | 'background' | 'range'>;

/** The pixels of Pillow's `convert`, upright and opaque. A grey file may come back with one channel or three. */
export function decodeImage(source: ImageSource, options: DecodeOptions = {}): Promise<Raster> {
  return new Decoder(source).full(options);
}

/** Reads one image once, and decodes it at full size once for all options that are alike. */
export class Decoder {
  readonly #bytes = once(() => asBuffer(readSource(this.source)));
  readonly #rasters = new Map<string, Promise<Raster>>();

  /** For a box: the decoder of its image. */
  readonly #whole?: Decoder;

  /** A box shares the decoded image of `previous`, if that is a box of the same image. */
  constructor(
    readonly source: ImageSource,
    previous?: Decoder,
  ) {
    const { whole } = source;
    if (whole) this.#whole = previous?.source.whole === whole ? previous.#whole : new Decoder(whole);
  }

  full({ orient = true, background = 'white', range }: DecodeOptions): Promise<Raster> {
    const { source } = this;
    return memo(this.#rasters, `${orient} ${background} ${range}`, async () => {
      // A box is drawn on the upright image, whatever `orient` says, so that every model sees the same object.
      if (this.#whole && source.box)
        return this.#blamed(cutBox(await this.#whole.full({ background, range }), source.box));
      if (source.kind === 'raster') return this.#rotated(source.raster);
      const samples = await this.#blamed(decodeBytes(this.#bytes(), orient, range));
      return this.#rotated(flatten(samples, background));
    });
  }

  /** As `full`, unless the image is all of a JPEG, and `decodeLess` makes do with less of it. */
  async orLess(
    options: DecodeOptions,
    decodeLess: (jpeg: Uint8Array) => Promise<Part | undefined>,
  ): Promise<Part> {
    const isWholeFile = this.source.kind !== 'raster' && !this.#whole;
    const isJpeg = isWholeFile && formatOf(this.#bytes()) === 'jpeg';
    const less = isJpeg && (await this.#blamed(decodeLess(this.#bytes())));
    return less ? this.#rotated(less) : this.full(options);
  }

  #rotated(raster: Raster): Raster {
    const { rotation } = this.source;
    return rotation ? turn(raster, rotation) : raster;
  }

  /** A decoder that cannot load is no fault of the image, and must not get it skipped. */
  #blamed<T>(decoding: Promise<T>): Promise<T> {
    return decoding.catch((error) => {
      throw error instanceof InputError ? badImage(this.source, error) : error;
    });
  }
}

async function cutBox(image: Raster, [left, top, right, bottom]: Box): Promise<Raster> {
  const columns = Math.min(right, image.width) - Math.max(left, 0);
  const rows = Math.min(bottom, image.height) - Math.max(top, 0);
  if (columns <= 0 || rows <= 0)
    throw new InputError(`the box holds none of its ${image.width}x${image.height} pixels. Mend the box.`);
  checkDimensions(right - left, bottom - top);
  return cut(image, { left, top, width: right - left, height: bottom - top });
}

async function decodeBytes(bytes: Buffer, orient: boolean, range?: Range): Promise<Samples> {
  const format = formatOf(bytes);
  if (!format) throw new InputError(whyNoImage(bytes));
  const stored = LEVEL_DECODERS[format]?.(bytes);
  if (stored) return toBytes(stored, stored.isDeep ? range : undefined);
  const decoded = await DECODERS[format]?.(bytes);
  if (decoded) return decoded;
  const { depth, isDeep, levels, samples } = await openWithSharp(bytes, format, orient);
  return isDeep && (range || depth === 'float') ? toBytes(await levels(), range) : samples();
}

/** The stored values of an image that has more than 8 bits. Any other is not decoded. */
export async function readLevels(source: ImageSource): Promise<Levels | undefined> {
  const start = readStart(source);
  const format = formatOf(start);
  if (format === 'tiff' || (format === 'png' && start[PNG_DEPTH] === 16)) {
    const { isDeep, levels } = await openWithSharp(readSource(source), format, false);
    return isDeep ? levels() : undefined;
  }
  const stored = format && LEVEL_DECODERS[format]?.(asBuffer(readSource(source)));
  return stored?.isDeep ? stored : undefined;
}

function whyNoImage(bytes: Buffer): string {
  if (bytes.length === 0) return 'the file is empty. Replace it or remove it.';
  return /^version \S+git-lfs/.test(bytes.toString('latin1', 0, 64))
    ? 'it is a Git LFS pointer. Fetch the image with `git lfs pull`.'
    : 'it is not a JPEG, PNG, WebP, TIFF, GIF, BMP, AVIF, HEIC, PGM or PPM file. Convert it or remove it.';
}
