// A bundle's support set, on its way in and out.
import { isDeepStrictEqual } from 'node:util';
import { entryOf, fingerprintOf, type ImageClass, rowsOf, type Split } from '@fewfold/core';
import { digestOf, imageFromSource, sourceOf } from '@fewfold/datasets';
import {
  type EncoderRequest,
  type EncoderStores,
  type OnnxEncoder,
  type PixelPlan,
  shapedBy,
  storedImage,
} from '@fewfold/vision';
import { imagesIn } from '../workspace/data.js';
import type { BundleContents, Format1, Format2, StoredEmbeddings } from './format.js';

type Support = Format2['support'];

/** What these encoders, and scorers with these plans, need of the images. */
export async function storeSupport(
  classes: Split,
  encoders: readonly OnnxEncoder[],
  plans: readonly PixelPlan[],
): Promise<Pick<Support, 'classes' | 'embeddings' | 'pixels'>> {
  const images = imagesIn(classes);
  const embeddings: StoredEmbeddings[] = [];
  for (const { batchStatistics, request, embed } of encoders)
    if (!batchStatistics) embeddings.push({ of: keyOf(request), values: await embed(images) });
  const pixels = new Map<string, Support['pixels'][number]>();
  for (const plan of plans) {
    const shaped = [];
    for (const image of images) shaped.push(await shapedBy(sourceOf(image), plan));
    const [{ steps }, { width, height, channels }] = [shaped[0], plan];
    const data = shaped.map(({ raster }) => raster.data);
    pixels.set(fingerprintOf(steps), { steps, width, height, channels, images: data });
  }
  return {
    classes: classes.map(({ name, images }) => ({ name, size: images.length })),
    embeddings,
    pixels: [...pixels.values()],
  };
}

/** The classes, and the store in which encoders find their embeddings. */
export function restoreSupport(contents: BundleContents): { classes: Split } & EncoderStores {
  const classes = 'support' in contents ? storedClasses(contents.support) : contents.classes.map(withPhotos);
  const digests = imagesIn(classes).map(digestOf);
  const embeddings: EncoderStores['embeddings'] = (fingerprint, request) => {
    const stored =
      'support' in contents
        ? contents.support.embeddings.find(({ of }) => isDeepStrictEqual(of, keyOf(request)))?.values
        : entryOf(contents.embeddings, fingerprint);
    const byDigest = new Map(stored && rowsOf(stored).map((row, i) => [digests[i], row]));
    return {
      readOnly: true,
      read: (wanted) => wanted.map((digest) => byDigest.get(digest)),
      add() {},
      flush() {},
    };
  };
  return { classes, embeddings };
}

function withPhotos({ name, images }: Format1['classes'][number]): ImageClass {
  return { name, images: images.map((image) => imageFromSource({ kind: 'bytes', ...image })) };
}

function storedClasses({ classes, pixels }: Support): Split {
  let count = 0;
  const next = (name: string) => {
    const place = count++;
    const shaped = pixels.map(({ steps, images, ...size }) => ({
      steps,
      raster: { ...size, data: images[place] },
    }));
    return storedImage(name, place, shaped);
  };
  return classes.map(({ name, size }) => ({
    name,
    images: Array.from({ length: size }, (_, i) => next(`${name} #${i + 1}`)),
  }));
}

function keyOf({ name, config, views, layers }: EncoderRequest): StoredEmbeddings['of'] {
  return {
    encoder: name,
    pool: config.pool ?? null,
    views,
    layers: layers.map(({ name, pool }) => [name, pool]),
  };
}
