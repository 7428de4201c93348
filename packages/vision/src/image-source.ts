import { hash } from 'node:crypto';
import { closeSync, constants, fstatSync, openSync, readFileSync } from 'node:fs';
import { fileFault, InputError } from '@fewfold/core';
import { readZipEntry, type ZipEntry } from './datasets/zip-entry.js';
import type { Raster } from './decode/raster.js';
import { LIMITS } from './limits.js';

/** Where an image is. Plain data, so that it can be sent to a worker thread. */
export type ImageSource = {
  /** What messages and reports call it: the path within its dataset, or the path that the user gave. */
  readonly name: string;
  /** Degrees anticlockwise, as in Pillow's `rotate`. */
  readonly rotation?: 90 | 180 | 270;
} & (
  | { readonly kind: 'file'; readonly path: string }
  | ({ readonly kind: 'zip' } & ZipEntry)
  | { readonly kind: 'bytes'; readonly bytes: Uint8Array }
  | { readonly kind: 'raster'; readonly raster: Raster }
);

/** One image cannot be read or decoded. The others may be fine. */
export class BadImageError extends InputError {
  override readonly name: string = 'BadImageError';
}

export function badImage(source: ImageSource, cause: unknown): BadImageError {
  const where = source.kind === 'zip' ? ` in ${source.path}` : '';
  return new BadImageError(`cannot read image "${source.name}"${where}: ${reasonOf(cause)}`, { cause });
}

/** A sentence for any failure to read a file. */
export function reasonOf(error: unknown): string {
  const { code, path } = error as NodeJS.ErrnoException;
  if (code === 'ENOENT' && path?.includes('\ufffd')) return 'its name is not UTF-8. Rename it.';
  return fileFault(error).replace(/\.?$/, '.');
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
    case 'bytes':
      checkSize(source.bytes.length);
      return source.bytes;
    case 'raster':
      return source.raster.data;
  }
}

/** SHA-256, in hexadecimal, of the content and the rotation. For an unrotated file it equals `sha256sum`. */
export function digestSource(source: ImageSource): string {
  const content = hash('sha256', readSource(source));
  const shape = source.kind === 'raster' ? `/${source.raster.width}x${source.raster.height}` : '';
  return shape || source.rotation ? hash('sha256', `${content}${shape}/${source.rotation ?? 0}`) : content;
}

function readFile(path: string): Uint8Array {
  // Without O_NONBLOCK, opening a named pipe waits for ever.
  const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const stats = fstatSync(file);
    if (!stats.isFile()) throw new Error('it is not a regular file.');
    checkSize(stats.size);
    return readFileSync(file);
  } finally {
    closeSync(file);
  }
}

function checkSize(bytes: number): void {
  if (bytes <= LIMITS.fileBytes) return;
  const [size, limit] = [bytes, LIMITS.fileBytes].map((count) => Math.ceil(count / 2 ** 20));
  throw new Error(`it holds ${size} MiB, and the limit is ${limit} MiB. Shrink it or remove it.`);
}
