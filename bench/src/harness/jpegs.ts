// JPEGs of any size, which compress about as a camera's do.
import type { ImageRef, Split } from '@fewfold/core';
import { openDataset, sourceOf } from '@fewfold/datasets';
import { decodeImage, resize } from '@fewfold/vision';
import sharp from 'sharp';
import { shared } from './environment.js';

export async function grocerySplit(name: 'train' | 'test'): Promise<Split> {
  return (await openDataset(shared('data/grocery.zip'), { warn() {} }))[name] ?? [];
}

/** The image at another size, under the fine noise of a sensor. `orientation` is EXIF's. */
export async function jpegOf(
  image: ImageRef,
  width: number,
  height: number,
  orientation?: number,
): Promise<Buffer> {
  const { channels, data } = resize(await decodeImage(sourceOf(image)), width, height, 'lanczos');
  const grainy = new Uint8Array(data.length);
  for (let at = 0, state = 1; at < data.length; at += channels) {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    for (let c = 0; c < channels; c++) grainy[at + c] = data[at + c] ^ (state >>> 28);
  }
  const encoder = sharp(grainy, { raw: { width, height, channels } }).jpeg({ quality: 90 });
  return (orientation ? encoder.withMetadata({ orientation }) : encoder).toBuffer();
}
