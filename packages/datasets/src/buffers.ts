// No public declaration may reach this file: `Buffer` is unknown to a program without Node's types.
import { readSync } from 'node:fs';

/** A view, not a copy. A `Buffer` that is sent to a worker thread arrives as a plain `Uint8Array`. */
export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** Up to `length` bytes; fewer at the end of the file. */
export function readAt(file: number, position: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  return bytes.subarray(0, readSync(file, bytes, 0, length, position));
}
