import {
  type ByteStore,
  type EncoderConfig,
  fingerprintOf,
  type HostedEncoder,
  type ImageRef,
  type Layer,
  type LayerReading,
  meanOf,
  once,
  pack,
  stack,
  UnsupportedTaskError,
  unpack,
  type Vector,
  type View,
} from '@fewfold/core';
import type { EmbeddingStore } from '../cache/segments.js';
import type { Model } from '../onnx/model.js';
import type { ModelFile } from '../onnx/model-file.js';
import { Embeddings, type Services } from './embeddings.js';
import { type Inspection, inspectEncoder } from './inspect.js';
import { findLayers, layerReadouts } from './layers.js';
import { type Readout, widthOf } from './pool.js';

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

export interface EncoderEnvironment extends Services {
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
  /** Its own output, and then the layers that were asked for. */
  readonly readouts: readonly Readout[];
  readonly embeddings: Embeddings;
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
  const { name, config, views } = request;
  const { views: _views, ...inspected } = config;
  const stored = <T>(what: string, of: Model, find: () => Promise<T>) =>
    remembered([what, whole.settings.device, inspected], of.fingerprint, find, environment);
  const inspection = await stored('inspection', whole, () => inspectEncoder(whole, config));
  const { feed, batchSize, fixedBatch } = inspection;
  const own = whole.cutTo(inspection.cut);
  const layers = once(() => stored('layers', own, () => findLayers(whole, inspection)));
  const hasLayers = request.layers.length > 0;
  const appended = hasLayers ? layerReadouts(await layers(), request.layers) : [];
  const readouts = [{ ...inspection.readout, shape: inspection.outputShape }, ...appended];
  const model = hasLayers ? whole.cutTo(readouts.map(({ output }) => output)) : own;
  const width = readouts.reduce((sum, readout) => sum + widthOf(readout), 0);
  const batchStatistics = config.batchStatistics ?? false;
  if (batchStatistics && views.join() !== 'plain') {
    throw new UnsupportedTaskError('"flip" and "views" cannot be combined with "batchStatistics".');
  }
  const layersKey = hasLayers ? appended.map(({ shape, ...pooling }) => pooling) : undefined;
  const fingerprint = fingerprintOf([
    ARITHMETIC,
    model.fingerprint,
    { ...feed, ...inspection.readout, appended: layersKey },
    keyOfViews(views),
    batchStatistics,
  ]);

  const recipe = { feed, views, readouts, batchSize, pad: fixedBatch };
  const store = environment.stores?.embeddings(fingerprint, request);
  const embedder = { name, width, model, recipe };
  const embeddings = new Embeddings(embedder, environment, store, plain?.embeddings);
  return withCopies({
    name,
    shape: hasLayers ? [width] : inspection.shape,
    width,
    batchStatistics,
    fingerprint,
    request,
    file: whole.file,
    inspection,
    layers,
    readouts,
    passes: views.map((each) => fingerprintOf([whole.fingerprint, feed, each])),
    runs: views.map((each) => fingerprintOf([model.fingerprint, feed, each])),
    borrow: (images) => (batchStatistics ? embeddings.ofOneBatch(images) : embeddings.of(images)),
    computed: () => embeddings.computed,
    embeddings,
  });
}

/** The first two views keep the keys under which bundles of format 1 hold their embeddings. */
function keyOfViews(views: readonly View[]): string | boolean {
  const names = views.join(', ');
  return names === 'plain' || names === 'mirror' ? names === 'mirror' : names;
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
