import type { ImageRef } from '@fewfold/core';
import { formatOf, type ImageSource, readSource, sourceOf } from '@fewfold/datasets';
import { decodeImage } from '@fewfold/vision';
import pLimit from 'p-limit';

/** The longest side, in pixels. */
const SIDE = 900;

const oneAtATime = pLimit(1);

/** A JPEG that any browser can show, without the photo's metadata. They are made one at a time, to bound the memory. */
export function previewOf(image: ImageRef): Promise<Uint8Array<ArrayBuffer>> {
  return oneAtATime(async () => {
    const whole = await opened(sourceOf(image));
    const small = whole.resize(SIDE, SIDE, { fit: 'inside', withoutEnlargement: true });
    return new Uint8Array(await small.jpeg({ quality: 90, chromaSubsampling: '4:4:4' }).toBuffer());
  });
}

async function opened(source: ImageSource) {
  const { default: sharp } = await import('sharp');
  const bytes = readSource(source);
  // sharp decodes a large JPEG at a fraction of its size, which is several times quicker.
  if (formatOf(bytes) === 'jpeg') return sharp(bytes, { autoOrient: true, failOn: 'error' });
  const { data, ...raw } = await decodeImage(source);
  return sharp(data, { raw });
}
