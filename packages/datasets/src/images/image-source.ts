import { hash } from 'node:crypto';
import { InputError, memo } from '@fewfold/core';
import { checkSize } from '../limits.js';
import { readFile, readPart, reasonOf } from '../read-file.js';
import { readZipEntry, type ZipEntry } from '../zip/zip-entry.js';
import { isFloatTiff, SIGNATURE_BYTES } from './format.js';

/** 8-bit pixels, row by row: grey, or interleaved RGB. */
export interface Raster {
  readonly width: number;
  readonly height: number;
  readonly channels: 1 | 3;
  readonly data: Uint8Array;
}

/** Pixels of the upright image, as in Pillow's `crop`: counted from 0, with the maxima excluded. */
export type Box = readonly [xmin: number, ymin: number, xmax: number, ymax: number];

/** Where an image is. Plain data, so that it can be sent to a worker thread. */
export type ImageSource = {
  /** What messages and reports call it: the path within its dataset, or the path that the user gave. */
  readonly name: string;
  /** Degrees anticlockwise, as in Pillow's `rotate`. */
  readonly rotation?: 90 | 180 | 270;
  /** Examples of one group stay on one side of every split. */
  readonly group?: string;
  readonly box?: Box;
  /** The image that `box` is cut from. Its boxes share this object, so that it is read once for all of them. */
  readonly whole?: ImageSource;
} & (
  | { readonly kind: 'file'; readonly path: string }
  | ({ readonly kind: 'zip' } & ZipEntry)
  | ({ readonly kind: 'slice' } & Slice)
  | { readonly kind: 'bytes'; readonly bytes: Uint8Array }
  | { readonly kind: 'raster'; readonly raster: Raster }
  /** What a bundle keeps of a support image, beside its embeddings: the pixels that a model needs, if any does. */
  | { readonly kind: 'stored'; readonly shaped: readonly Shaped[] }
);

/** An image at a model's size. `steps` are those of the preprocessing that made it so. */
export interface Shaped {
  readonly steps: object;
  readonly raster: Raster;
}

/** A run of a file's bytes, which `header` makes a file of its own: one image of an array. */
interface Slice {
  readonly path: string;
  readonly offset: number;
  readonly size: number;
  readonly header: Uint8Array;
}

export function fileSource(path: string, name: string = path): ImageSource {
  return { kind: 'file', name, path };
}

/** One image cannot be read or decoded. The others may be fine. */
export class BadImageError extends InputError {
  override readonly name: string = 'BadImageError';
}

export function badImage(source: ImageSource, cause: unknown): BadImageError {
  const where = source.kind === 'zip' ? ` in ${source.path}` : '';
  return new BadImageError(`cannot read image "${source.name}"${where}: ${reasonOf(cause)}`, { cause });
}

/** The encoded bytes; for a raster, its pixels. */
export function readSource(source: ImageSource): Uint8Array {
  try {
    return readBytes(source);
  } catch (cause) {
    throw badImage(source, cause);
  }
}

/** `readSource` for any file of a dataset: an error gives only the reason. */
export function readBytes(source: ImageSource): Uint8Array {
  switch (source.kind) {
    case 'file':
      return readFile(source.path);
    case 'zip':
      checkSize(Math.max(source.size, source.compressedSize));
      return readZipEntry(source);
    case 'slice':
      checkSize(source.size);
      return Buffer.concat([source.header, readPart(source.path, source.offset, source.size)]);
    case 'bytes':
      checkSize(source.bytes.length);
      return source.bytes;
    case 'raster':
      return source.raster.data;
    case 'stored':
      throw new Error(
        'a bundle keeps only what its scorer needed of an image. Make it again from the photos.',
      );
  }
}

/** Enough of an image for `formatOf`. */
export function readStart(source: ImageSource): Uint8Array {
  return source.kind === 'file' ? readPart(source.path, 0, SIGNATURE_BYTES) : readBytes(source);
}

const wholeDigests = new WeakMap<ImageSource, string>();

/** SHA-256, in hexadecimal, of the content, the rotation and the box. For most files it equals `sha256sum`. */
export function digestSource(source: ImageSource): string {
  const { whole, box } = source;
  if (whole) return hash('sha256', `${memo(wholeDigests, whole, () => digestSource(whole))}#${box}`);
  const bytes = readSource(source);
  const content = hash('sha256', bytes);
  // The first release read float TIFFs wrongly, and what it cached for them must not be found.
  const fileMark = isFloatTiff(bytes) ? '/float' : '';
  const mark = source.kind === 'raster' ? `/${source.raster.width}x${source.raster.height}` : fileMark;
  return mark || source.rotation ? hash('sha256', `${content}${mark}/${source.rotation ?? 0}`) : content;
}
