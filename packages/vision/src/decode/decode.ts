import { InputError } from '@fewfold/core';
import { asBuffer } from '../buffers.js';
import { badImage, type ImageSource, readSource } from '../image-source.js';
import { decodeBmp } from './bmp.js';
import { formatOf } from './format.js';
import { type Raster, TURNS, turn } from './raster.js';
import { type Background, flatten, type Samples } from './samples.js';
import { decodeWithSharp } from './sharp.js';
import { decodeSmallJpeg } from './small-jpeg.js';
import { decodeSmallPng } from './small-png.js';

export interface DecodeOptions {
  /** Whether EXIF orientation is applied. Default true. */
  readonly orient?: boolean;
  /** What transparent pixels are laid on. `none` drops the alpha channel, as Pillow does. Default `white`. */
  readonly background?: Background;
}

/** Options with the same key decode an image alike. */
export function decodingKey({ orient, background }: DecodeOptions): string {
  return `${orient} ${background}`;
}

/** The pixels of Pillow's `convert`, upright and opaque. A grey file may come back with one channel or three. */
export async function decodeImage(source: ImageSource, options: DecodeOptions = {}): Promise<Raster> {
  const raster = source.kind === 'raster' ? source.raster : await decodeFile(source, options);
  return source.rotation ? turn(raster, TURNS[source.rotation]) : raster;
}

async function decodeFile(source: ImageSource, options: DecodeOptions): Promise<Raster> {
  const { orient = true, background = 'white' } = options;
  const bytes = asBuffer(readSource(source));
  try {
    return flatten(await decodeBytes(bytes, orient), background);
  } catch (error) {
    // A decoder that cannot load is no fault of the image, and must not get it skipped.
    throw error instanceof InputError ? badImage(source, error) : error;
  }
}

async function decodeBytes(bytes: Buffer, orient: boolean): Promise<Samples> {
  const format = formatOf(bytes);
  switch (format) {
    case 'png':
      return decodeSmallPng(bytes) ?? decodeWithSharp(bytes, format, orient);
    case 'jpeg':
      return (await decodeSmallJpeg(bytes)) ?? decodeWithSharp(bytes, format, orient);
    case 'bmp':
      return decodeBmp(bytes);
    case 'heic':
      throw new InputError(
        'it is a HEIC file. Convert it to JPEG first, with `magick mogrify -format jpg *.heic` ' +
          'or, on macOS, `sips -s format jpeg IN.heic --out OUT.jpg`.',
      );
    case undefined:
      throw new InputError(whyNoImage(bytes));
    default:
      return decodeWithSharp(bytes, format, orient);
  }
}

function whyNoImage(bytes: Buffer): string {
  if (bytes.length === 0) return 'the file is empty. Replace it or remove it.';
  return /^version \S+git-lfs/.test(bytes.toString('latin1', 0, 64))
    ? 'it is a Git LFS pointer. Fetch the image with `git lfs pull`.'
    : 'it is not a JPEG, PNG, WebP, TIFF, GIF, BMP or AVIF file. Convert it or remove it.';
}
