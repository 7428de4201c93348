import type { Encoder, ImageRef } from '@fewfold/core';

/** NumPy's format 1.0: a header padded to 64 bytes, then the values. */
export async function npyOf(encoder: Encoder, images: readonly ImageRef[]): Promise<Uint8Array> {
  const shape = [images.length, ...encoder.shape].map((size) => `${size},`).join(' ');
  const description = `{'descr': '<f4', 'fortran_order': False, 'shape': (${shape}), }`;
  const header = Buffer.alloc(Math.ceil((11 + description.length) / 64) * 64, ' ');
  header.write(`\x93NUMPY\x01\x00  ${description}`, 'latin1');
  header.writeUInt16LE(header.length - 10, 8);
  header.write('\n', header.length - 1);
  const vectors = await encoder.borrow(images);
  return Buffer.concat([
    header,
    ...vectors.map(({ buffer, byteOffset, byteLength }) => new Uint8Array(buffer, byteOffset, byteLength)),
  ]);
}
