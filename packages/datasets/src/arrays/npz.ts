// The arrays of a NumPy .npz, which is a zip of .npy files.
import { createRequire } from 'node:module';
import { InputError, sizeOfShape } from '@fewfold/core';
import type * as Fflate from 'fflate';
import { type ImageSource, readBytes } from '../images/image-source.js';
import { checkCount, LIMITS } from '../limits.js';
import { paddedRow } from '../names.js';
import { reading, readPart } from '../read-file.js';
import { listZip } from '../zip/zip-directory.js';
import { readZipEntry, storedAt } from '../zip/zip-entry.js';
import { imageAxes, inRowOrder, readArrayHeader, writeArrayHeader } from './npy.js';

const MOST_HEADER_BYTES = 4096;

export interface NpyFile {
  /** The whole .npy file, in row order. */
  read(): Uint8Array;
  /** Where that lies, if it is on disk and not compressed. */
  readonly place?: { readonly path: string; readonly offset: number; readonly size: number };
}

export interface StoredArray extends NpyFile {
  readonly key: string;
  /** What messages call it. */
  readonly location: string;
}

export function openNpz(source: ImageSource, file: string): StoredArray[] {
  const arrayOf = (name: string, read: () => Uint8Array, place?: NpyFile['place']) => {
    const key = name.replace(/\.npy$/, '');
    return { key, location: `"${key}" in ${file}`, read: () => inRowOrder(read()), place };
  };
  if (source.kind !== 'file') {
    const { unzipSync }: typeof Fflate = createRequire(import.meta.url)('fflate');
    const files = unzipSync(readBytes(source), { filter: ({ originalSize }) => fitsInMemory(originalSize) });
    return Object.entries(files).map(([name, bytes]) => arrayOf(name, () => bytes));
  }
  // Of a key that was saved twice, NumPy reads the last.
  const entries = new Map(listZip(source.path, () => {}).map((entry) => [entry.name, entry]));
  return Array.from(entries.values(), (entry) => {
    const offset = storedAt(entry);
    const read = () => {
      fitsInMemory(entry.size);
      return readZipEntry(entry);
    };
    return arrayOf(entry.name, read, offset ? { ...entry, offset } : undefined);
  });
}

/** An array's header, and a way to read any run of its values' bytes, from the disk if they lie there in row order. */
export function openArray({ read, place }: NpyFile) {
  const head = place && readPart(place.path, place.offset, Math.min(place.size, MOST_HEADER_BYTES));
  const onDisk = head && !readArrayHeader(head).isFortran ? place : undefined;
  const bytes = onDisk ? (head as Uint8Array) : read();
  const header = readArrayHeader(bytes);
  if (header.start + sizeOfShape(header.shape) * header.itemBytes > (onDisk?.size ?? bytes.length))
    throw new InputError('it is cut short. Save it again.');
  const slice = (at: number, size: number): Uint8Array =>
    onDisk ? readPart(onDisk.path, onDisk.offset + at, size) : bytes.subarray(at, at + size);
  return { ...header, place: onDisk, slice };
}

/** Each row of an array of images, named `FILE/KEY/0012`, so that the order of names is the order of rows. */
export function imagesOfArray(array: StoredArray, file: string): ImageSource[] {
  return reading(array.location, () => rowsAsImages(array, `${file}/${array.key}`));
}

function rowsAsImages(array: StoredArray, name: string): ImageSource[] {
  const { type, shape, itemBytes, start, place, slice } = openArray(array);
  const [count, ...own] = shape;
  if (!imageAxes(own)) {
    throw new InputError(
      `it has the shape (${shape.join(', ')}). Images are (count, height, width), with or without an axis of channels.`,
    );
  }
  checkCount(count, 'images');
  const [header, size] = [writeArrayHeader(type, own), sizeOfShape(own) * itemBytes];
  return Array.from({ length: count }, (_, row): ImageSource => {
    const at = start + row * size;
    const rowName = `${name}/${paddedRow(row, count)}`;
    if (place)
      return { kind: 'slice', name: rowName, path: place.path, offset: place.offset + at, size, header };
    // A copy, because a view would take the whole array with it to a worker thread.
    const image = new Uint8Array(header.length + size);
    image.set(header);
    image.set(slice(at, size), header.length);
    return { kind: 'bytes', name: rowName, bytes: image };
  });
}

function fitsInMemory(bytes: number): true {
  if (bytes <= LIMITS.arrayBytes) return true;
  throw new InputError(
    'a compressed array is larger than the limit of 2 GiB. Use numpy.savez, whose arrays are read in place.',
  );
}
