import {
  type ByteStore,
  type Encoder,
  type EncoderConfig,
  type Fingerprinted,
  fingerprintOf,
  type ImageRef,
  InputError,
  meanOf,
  pack,
  type Reporter,
  rowsOf,
  stack,
  type Tensor,
  UnsupportedTaskError,
  unpack,
  type Vector,
} from '@fewfold/core';
import type { EmbeddingStore } from '../cache/embedding-store.js';
import { sourceOf } from '../image-ref.js';
import type { Model } from '../onnx/model.js';
import type { PixelLoader } from '../pixel-loader.js';
import type { View } from '../preprocess/views.js';
import { Embeddings } from './embeddings.js';
import { type Inspection, inspectEncoder } from './inspect.js';
import type { Scheduler } from './scheduler.js';

/** Raise it when the same model, preprocessing and image come to give another embedding. */
const ARITHMETIC = { name: 'encoder inspection', version: 1 };
const INSPECTION = { name: 'encoder inspection', version: 2 };

/** Where an encoder's work is kept between runs. */
export interface EncoderStores {
  readonly bytes?: ByteStore;
  embeddings(fingerprint: string): EmbeddingStore;
}

export interface EncoderEnvironment {
  readonly pixels: PixelLoader;
  readonly scheduler: Scheduler;
  readonly reporter: Reporter;
  readonly stores?: EncoderStores;
}

export interface OnnxEncoder extends Encoder, Fingerprinted {
  readonly inspection: Inspection;
  /** How many embeddings it has had to compute, each view counted. */
  computed(): number;
}

export async function openEncoder(
  name: string,
  model: Model,
  config: EncoderConfig,
  environment: EncoderEnvironment,
  view: View,
): Promise<OnnxEncoder> {
  const { pixels, scheduler, reporter, stores } = environment;
  const inspection = await inspected(model, config, stores?.bytes);
  const { feed, readout, shape, batchSize, fixedBatch } = inspection;
  const fingerprint = fingerprintOf([
    ARITHMETIC,
    model.fingerprint,
    { ...feed, ...readout },
    view === 'mirror',
    !!config.batchStatistics,
  ]);
  const width = shape.reduce((product, size) => product * size, 1);

  const vectorsOf = ({ data }: Tensor, images: readonly ImageRef[]): Vector[] => {
    for (let i = 0; i < data.length; i++) {
      if (Number.isFinite(data[i])) continue;
      const image = sourceOf(images[Math.floor(i / width)]).name;
      throw new InputError(
        `encoder "${name}" returned ${data[i]} for image ${image}. Check its weights and "preprocess".`,
      );
    }
    return rowsOf({ rows: images.length, cols: width, data });
  };

  const asOneBatch = async (images: readonly ImageRef[]): Promise<Vector[]> => {
    if (fixedBatch && images.length !== batchSize) {
      throw new UnsupportedTaskError(
        `encoder "${name}" uses batch statistics with a fixed batch of ${batchSize}, and this task has a batch ` +
          `of ${images.length}. Export it with a dynamic batch axis.`,
      );
    }
    const pass = { feed, batching: { size: images.length, pad: false }, readouts: [readout] };
    const job = { pass, images: await pixels.images(images, feed) };
    const [embeddings] = await model.use((thread, id) => thread.call('embedPixels', { id, ...job }));
    return vectorsOf(embeddings, images);
  };

  const embeddings = new Embeddings(
    {
      label: `embedding ${view === 'plain' ? '' : `${view} images `}with ${name}`,
      compute: (images, stored, deliver) =>
        scheduler.place({
          model,
          feed,
          view,
          readout,
          // A kernel may round differently at another batch size, and a warm cache must equal a cold one.
          batching: { size: batchSize, pad: fixedBatch || stored },
          images,
          deliver: (job, embeddings) => deliver(job, vectorsOf(embeddings, job)),
        }),
    },
    reporter,
    stores?.embeddings(fingerprint),
  );

  const batchStatistics = config.batchStatistics ?? false;
  const borrow = batchStatistics ? asOneBatch : (images: readonly ImageRef[]) => embeddings.of(images);
  return withCopies({
    name,
    shape,
    width,
    batchStatistics,
    fingerprint,
    inspection,
    borrow,
    computed: () => embeddings.computed,
  });
}

/** The mean of two encoders' embeddings: of each image, and of its mirror image. */
export function flipAveraged(plain: OnnxEncoder, mirrored: OnnxEncoder): OnnxEncoder {
  if (plain.batchStatistics)
    throw new UnsupportedTaskError('"flip" cannot be combined with "batchStatistics".');
  const means = new WeakMap<ImageRef, Vector>();
  return withCopies({
    ...plain,
    computed: () => plain.computed() + mirrored.computed(),
    fingerprint: fingerprintOf([plain.fingerprint, mirrored.fingerprint]),
    async borrow(images) {
      const missing = images.filter((image) => !means.has(image));
      if (missing.length > 0) {
        const [left, right] = await Promise.all([plain.borrow(missing), mirrored.borrow(missing)]);
        for (const [i, image] of missing.entries()) means.set(image, meanOf([left[i], right[i]]));
      }
      return images.map((image) => means.get(image) as Vector);
    },
  });
}

function withCopies(encoder: Omit<OnnxEncoder, 'embed'>): OnnxEncoder {
  return { ...encoder, embed: async (images) => stack(await encoder.borrow(images), encoder.width) };
}

/** Stored, so that a run whose embeddings are all cached never starts ONNX Runtime. */
async function inspected(model: Model, config: EncoderConfig, store?: ByteStore): Promise<Inspection> {
  const key = fingerprintOf([INSPECTION, model.fingerprint, config]);
  const stored = store?.get(key);
  if (stored) return unpack(INSPECTION, stored);
  const inspection = await inspectEncoder(model, config);
  store?.set(key, pack(INSPECTION, inspection));
  return inspection;
}
