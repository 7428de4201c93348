import { InputError, memo, once, type PreprocessSteps } from '@fewfold/core';
import { type Box, badImage, formatOf, type ImageSource, readSource, readStart } from '@fewfold/datasets';
import { asBuffer } from '@fewfold/datasets/buffers';
import { decodeBmp } from './bmp.js';
import { decodeHeic } from './heic.js';
import { type Levels, type Range, toBytes } from './levels.js';
import { decodeNetpbm } from './netpbm.js';
import { decodeNpy } from './npy.js';
import { cut, type Part, type Raster, TURNS, turn, type Window } from './raster.js';
import { checkDimensions, flatten, type Samples } from './samples.js';
import { decodeWithSharp, levelsWithSharp, partWithSharp, type Reduction, reduceWithSharp } from './sharp.js';
import { decodeSmallJpeg, isSmallJpeg } from './small-jpeg.js';
import { decodeSmallPng } from './small-png.js';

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

  /** A large JPEG comes back resized already. Any other image is as from `full`. */
  async reduced(options: DecodeOptions, { sizeFor, filter }: Reduction): Promise<Raster> {
    if (!this.#isJpeg()) return this.full(options);
    const { rotation = 0 } = this.source;
    const turned = ([a, b]: readonly [number, number]) =>
      (rotation % 180 ? [b, a] : [a, b]) as [number, number];
    const unrotated: Reduction = { filter, sizeFor: (size) => turned(sizeFor(turned(size))) };
    const raster = await this.#blamed(reduceWithSharp(this.#bytes(), options.orient ?? true, unrotated));
    return raster ? this.#rotated(raster) : this.full(options);
  }

  /** The pixels of `full`, of which a large JPEG may lack those outside the window. */
  async part(options: DecodeOptions, windowFor: (size: readonly [number, number]) => Window): Promise<Part> {
    if (!this.#isJpeg() || this.source.rotation || isSmallJpeg(this.#bytes())) return this.full(options);
    return this.#blamed(partWithSharp(this.#bytes(), options.orient ?? true, windowFor));
  }

  /** Whether it is all of a JPEG, of which less can be decoded. */
  #isJpeg(): boolean {
    return this.source.kind !== 'raster' && !this.#whole && formatOf(this.#bytes()) === 'jpeg';
  }

  #rotated(raster: Raster): Raster {
    const { rotation } = this.source;
    return rotation ? turn(raster, TURNS[rotation]) : raster;
  }

  /** A decoder that cannot load is no fault of the image, and must not get it skipped. */
  #blamed<T>(decoding: Promise<T>): Promise<T> {
    return decoding.catch((error) => {
      throw error instanceof InputError ? badImage(this.source, error) : error;
    });
  }
}

async function cutBox(image: Raster, [left, top, right, bottom]: Box): Promise<Raster> {
  if (Math.min(right, image.width) <= Math.max(left, 0) || Math.min(bottom, image.height) <= Math.max(top, 0))
    throw new InputError(`the box holds none of its ${image.width}x${image.height} pixels. Mend the box.`);
  checkDimensions(right - left, bottom - top);
  return cut(image, { left, top, width: right - left, height: bottom - top });
}

async function decodeBytes(bytes: Buffer, orient: boolean, range?: Range): Promise<Samples> {
  const format = formatOf(bytes);
  switch (format) {
    case 'png':
      return decodeSmallPng(bytes) ?? decodeWithSharp(bytes, format, orient, range);
    case 'jpeg':
      return (await decodeSmallJpeg(bytes)) ?? decodeWithSharp(bytes, format, orient);
    case 'bmp':
      return decodeBmp(bytes);
    case 'heic':
      return decodeHeic(bytes);
    case 'netpbm':
    case 'npy': {
      const levels = format === 'npy' ? decodeNpy(bytes) : decodeNetpbm(bytes);
      return toBytes(levels, levels.isDeep ? range : undefined);
    }
    case undefined:
      throw new InputError(whyNoImage(bytes));
    default:
      return decodeWithSharp(bytes, format, orient, range);
  }
}

/** The stored values of an image that has more than 8 bits. Any other is not decoded. */
export async function readLevels(source: ImageSource): Promise<Levels | undefined> {
  const start = readStart(source);
  const format = formatOf(start);
  if (format === 'tiff' || (format === 'png' && start[PNG_DEPTH] === 16))
    return levelsWithSharp(readSource(source), format);
  if (format !== 'npy' && format !== 'netpbm') return undefined;
  const bytes = asBuffer(readSource(source));
  const levels = format === 'npy' ? decodeNpy(bytes) : decodeNetpbm(bytes);
  return levels.isDeep ? levels : undefined;
}

function whyNoImage(bytes: Buffer): string {
  if (bytes.length === 0) return 'the file is empty. Replace it or remove it.';
  return /^version \S+git-lfs/.test(bytes.toString('latin1', 0, 64))
    ? 'it is a Git LFS pointer. Fetch the image with `git lfs pull`.'
    : 'it is not a JPEG, PNG, WebP, TIFF, GIF, BMP, AVIF, HEIC, PGM or PPM file. Convert it or remove it.';
}
