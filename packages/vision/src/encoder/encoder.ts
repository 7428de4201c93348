import {
  type ByteStore,
  type EncoderConfig,
  fingerprintOf,
  type HostedEncoder,
  type ImageRef,
  InputError,
  type Layer,
  type LayerReading,
  meanOf,
  once,
  pack,
  type Reporter,
  rowsOf,
  sizeOfShape,
  stack,
  type Tensor,
  UnsupportedTaskError,
  unpack,
  type Vector,
  type View,
} from '@fewfold/core';
import { sourceOf } from '@fewfold/datasets';
import type { EmbeddingStore } from '../cache/embedding-store.js';
import { watchRange } from '../decode/range-watch.js';
import type { Model } from '../onnx/model.js';
import type { ModelFile } from '../onnx/model-file.js';
import type { PixelLoader } from '../pixel-loader.js';
import { Embeddings } from './embeddings.js';
import { type Inspection, inspectEncoder } from './inspect.js';
import { findLayers, withLayers } from './layers.js';
import type { Scheduler } from './scheduler.js';

/** Raise it when the same model, preprocessing and image come to give another embedding. */
const ARITHMETIC = { name: 'encoder inspection', version: 1 };
const INSPECTION = { name: 'encoder inspection', version: 3 };

/** Where an encoder's work is kept between runs. */
export interface EncoderStores {
  readonly bytes?: ByteStore;
  /** What a bundle knows of its graphs, so that it need not run them to learn it. */
  readonly inspections?: ReadonlyMap<string, Uint8Array>;
  embeddings(fingerprint: string, request: EncoderRequest): EmbeddingStore;
}

export interface EncoderEnvironment {
  readonly pixels: PixelLoader;
  readonly scheduler: Scheduler;
  readonly reporter: Reporter;
  readonly stores?: EncoderStores;
  /** What has been learnt of the graphs so far. */
  readonly inspections: Map<string, Uint8Array>;
}

export interface OnnxEncoder extends HostedEncoder {
  readonly request: EncoderRequest;
  readonly file: ModelFile;
  /** `passes`, told apart by where the graph is cut. */
  readonly runs: readonly string[];
  readonly inspection: Inspection;
  /** How many embeddings it has had to compute, each view counted. */
  computed(): number;
  layers(): Promise<readonly Layer[]>;
  /** It takes embeddings that another run of its graph has given. */
  readonly embeddings: Pick<Embeddings, 'accept' | 'flush'>;
}

export interface EncoderRequest {
  readonly name: string;
  readonly config: EncoderConfig;
  /** Only their mean is kept. */
  readonly views: readonly View[];
  readonly layers: readonly LayerReading[];
}

/** `plain` is the same encoder with no layers. It gets its embeddings from this one's passes. */
export async function openEncoder(
  request: EncoderRequest,
  whole: Model,
  environment: EncoderEnvironment,
  plain?: OnnxEncoder,
): Promise<OnnxEncoder> {
  const { pixels, scheduler, reporter, stores } = environment;
  const { name, config, views, layers: readings } = request;
  const { views: _views, ...inspected } = config;
  const stored = <T>(what: string, find: () => Promise<T>) =>
    remembered([what, whole.settings.device, inspected], whole.fingerprint, find, environment);
  const inspection = await stored('inspection', () => inspectEncoder(whole, config));
  const layers = once(() => stored('layers', () => findLayers(whole, inspection)));
  const { feed, batchSize, fixedBatch } = inspection;
  const { cut, readout, shape } =
    readings.length > 0 ? withLayers(inspection, await layers(), readings) : inspection;
  const model = whole.cutTo(cut);
  const view = views.join(', ');
  const batchStatistics = config.batchStatistics ?? false;
  if (batchStatistics && view !== 'plain') {
    throw new UnsupportedTaskError('"flip" and "views" cannot be combined with "batchStatistics".');
  }
  // The first two views keep the keys under which bundles of format 1 hold their embeddings.
  const viewKey = view === 'plain' || view === 'mirror' ? view === 'mirror' : view;
  const fingerprint = fingerprintOf([
    ARITHMETIC,
    model.fingerprint,
    { ...feed, ...readout },
    viewKey,
    batchStatistics,
  ]);
  const width = sizeOfShape(shape);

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

  const checkRange = watchRange(feed.plan, (message) => reporter.warn(message), stores?.bytes);
  const embeddings = new Embeddings(
    {
      label: `embedding ${view === 'plain' ? '' : `${views.length > 1 ? `${views.length} views of` : view} images `}with ${name}`,
      inspect: checkRange,
      compute: (images, stored, deliver) =>
        scheduler
          .place({
            model,
            feed,
            views,
            readout,
            // A kernel may round differently at another batch size, and a warm cache must equal a cold one.
            batching: { size: batchSize, pad: fixedBatch || stored },
            images,
            deliver(job, embeddings) {
              const vectors = vectorsOf(embeddings, job);
              const withoutLayers = (vector: Vector) => vector.subarray(0, plain?.width);
              plain?.embeddings.accept(job, vectors.map(withoutLayers), stored);
              deliver(job, vectors);
            },
          })
          .finally(() => plain?.embeddings.flush()),
    },
    reporter,
    stores?.embeddings(fingerprint, request),
  );

  const borrow = async (images: readonly ImageRef[]): Promise<Vector[]> =>
    batchStatistics
      ? (await Promise.all([asOneBatch(images), checkRange(images)]))[0]
      : embeddings.of(images);
  return withCopies({
    name,
    shape,
    width,
    batchStatistics,
    fingerprint,
    request,
    file: whole.file,
    inspection,
    layers,
    passes: views.map((each) => fingerprintOf([whole.fingerprint, feed, each])),
    runs: views.map((each) => fingerprintOf([model.fingerprint, feed, each])),
    borrow,
    computed: () => embeddings.computed,
    embeddings,
  });
}

/** The mean of several views that are kept apart, so that other encoders and runs can share them. */
export function averaged(views: readonly OnnxEncoder[]): OnnxEncoder {
  const means = new WeakMap<ImageRef, Vector>();
  return withCopies({
    ...views[0],
    request: { ...views[0].request, views: views.flatMap(({ request }) => request.views) },
    fingerprint: fingerprintOf(views.map(({ fingerprint }) => fingerprint)),
    passes: views.flatMap(({ passes }) => passes),
    runs: views.flatMap(({ runs }) => runs),
    computed: () => views.reduce((sum, view) => sum + view.computed(), 0),
    async borrow(images) {
      const missing = images.filter((image) => !means.has(image));
      if (missing.length > 0) {
        const all = await Promise.all(views.map((view) => view.borrow(missing)));
        for (const [i, image] of missing.entries()) means.set(image, meanOf(all.map((ofView) => ofView[i])));
      }
      return images.map((image) => means.get(image) as Vector);
    },
  });
}

function withCopies(encoder: Omit<OnnxEncoder, 'embed'>): OnnxEncoder {
  return { ...encoder, embed: async (images) => stack(await encoder.borrow(images), encoder.width) };
}

/**
 * Stored, so that a run whose embeddings are all cached never starts ONNX Runtime. Within a run or a bundle an entry
 * names one graph, and only the cache needs the graph's `fingerprint`.
 */
async function remembered<T>(
  identity: unknown,
  fingerprint: string,
  find: () => Promise<T>,
  { inspections, stores }: EncoderEnvironment,
): Promise<T> {
  const key = fingerprintOf([INSPECTION, identity]);
  const cacheKey = fingerprintOf([key, fingerprint]);
  const stored = inspections.get(key) ?? stores?.inspections?.get(key) ?? stores?.bytes?.get(cacheKey);
  const bytes = stored ?? pack(INSPECTION, await find());
  if (!stored) stores?.bytes?.set(cacheKey, bytes);
  inspections.set(key, bytes);
  return unpack(INSPECTION, bytes);
}
