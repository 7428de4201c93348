// Reads bytes from the disk, and says in plain words why that failed.
import { closeSync, constants, fstatSync, openSync, readFileSync, readSync } from 'node:fs';
import { fileFault, InputError } from '@fewfold/core';
import { checkSize } from './limits.js';

export function readFile(path: string): Uint8Array {
  return withFile(path, (file) => {
    const stats = fstatSync(file);
    if (!stats.isFile()) throw new Error('it is not a regular file.');
    checkSize(stats.size);
    return readFileSync(file);
  });
}

/** Up to `length` bytes; fewer at the end of the file. */
export function readPart(path: string, offset: number, length: number): Uint8Array {
  return withFile(path, (file) => readAt(file, offset, length));
}

/** The same, from a file that is open. */
export function readAt(file: number, offset: number, length: number): Uint8Array {
  const bytes = Buffer.allocUnsafe(length);
  return bytes.subarray(0, readSync(file, bytes, 0, length, offset));
}

/** A sentence for any failure to read a file. */
export function reasonOf(error: unknown): string {
  const { code, path } = error as NodeJS.ErrnoException;
  if (code === 'ENOENT' && path?.includes('\ufffd')) return 'its name is not UTF-8. Rename it.';
  return fileFault(error).replace(/\.?$/, '.');
}

export function reading<T>(what: string, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    throw new InputError(`cannot read ${what}: ${reasonOf(cause)}`, { cause });
  }
}

function withFile<T>(path: string, work: (file: number) => T): T {
  // Without O_NONBLOCK, opening a named pipe waits for ever.
  const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    return work(file);
  } finally {
    closeSync(file);
  }
}
