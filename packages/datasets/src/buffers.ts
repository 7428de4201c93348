// No public declaration may reach this file: `Buffer` is unknown to a program without Node's types.

/** A view, not a copy. A `Buffer` that is sent to a worker thread arrives as a plain `Uint8Array`. */
export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}
