import { createRequire } from 'node:module';
import type * as ImageMeta from 'image-meta';
import { readPart } from '../read-file.js';
import { type ImageSource, readBytes } from './image-source.js';

/** Nearly every image gives its size within this many bytes. */
const HEAD_BYTES = 2 ** 16;

export type Size = readonly [width: number, height: number];

/** The size of the upright image, from its header. `undefined` where it has no header that can be read. */
export function sizeOfImage(source: ImageSource): Size | undefined {
  const { imageMeta }: typeof ImageMeta = createRequire(import.meta.url)('image-meta');
  const head = source.kind === 'file' ? [() => readPart(source.path, 0, HEAD_BYTES)] : [];
  for (const read of [...head, () => readBytes(source)]) {
    try {
      const { width, height, orientation = 1 } = imageMeta(read());
      if (width > 0 && height > 0) return orientation >= 5 ? [height, width] : [width, height];
    } catch {
      // The header lies further on, or the image is damaged, which its decoder will say.
    }
  }
  return undefined;
}
