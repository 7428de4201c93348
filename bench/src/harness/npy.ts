import { writeFileSync } from 'node:fs';

/** Writes an array in NumPy's format 1.0. */
export function writeNpy(path: string, values: Float32Array | Uint8Array, shape: readonly number[]): void {
  const type = values instanceof Float32Array ? '<f4' : '|u1';
  const header = `{'descr': '${type}', 'fortran_order': False, 'shape': (${shape.join(', ')},)}`;
  // The magic string, the version and the header's length (118, "v") bring the data to byte 128.
  const start = Buffer.from(`\x93NUMPY\x01\x00v\x00${header.padEnd(117)}\n`, 'latin1');
  writeFileSync(
    path,
    Buffer.concat([start, new Uint8Array(values.buffer, values.byteOffset, values.byteLength)]),
  );
}
