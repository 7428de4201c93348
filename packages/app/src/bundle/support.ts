// A bundle's support set, on its way in and out.
import { isDeepStrictEqual } from 'node:util';
import { entryOf, fingerprintOf, type Matrix, rowsOf, type Split } from '@fewfold/core';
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
import type { BundleContents, Format2, StoredEmbeddings } from './format.js';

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
export function restoreSupport(contents: BundleContents): { classes: Split; stores: EncoderStores } {
  if ('support' in contents) {
    const { embeddings } = contents.support;
    return withStores(
      storedClasses(contents.support),
      (_, request) => embeddings.find(({ of }) => isDeepStrictEqual(of, keyOf(request)))?.values,
    );
  }
  const classes = contents.classes.map(({ name, images }) => ({
    name,
    images: images.map((image) => imageFromSource({ kind: 'bytes', ...image })),
  }));
  return withStores(classes, (fingerprint) => entryOf(contents.embeddings, fingerprint));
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

function withStores(
  classes: Split,
  find: (fingerprint: string, request: EncoderRequest) => Matrix | undefined,
) {
  const digests = imagesIn(classes).map(digestOf);
  const embeddings: EncoderStores['embeddings'] = (fingerprint, request) => {
    const stored = find(fingerprint, request);
    const byDigest = new Map(stored && rowsOf(stored).map((row, i) => [digests[i], row]));
    return {
      readOnly: true,
      read: (wanted) => wanted.map((digest) => byDigest.get(digest)),
      add() {},
      flush() {},
    };
  };
  return { classes, stores: { embeddings } };
}

function keyOf({ name, config, views, layers }: EncoderRequest): StoredEmbeddings['of'] {
  return {
    encoder: name,
    pool: config.pool ?? null,
    views,
    layers: layers.map(({ name, pool }) => [name, pool]),
  };
}
