import {
  type Config,
  type EncoderChanges,
  type EncoderConfig,
  entryOf,
  type Fingerprinted,
  type Graph,
  type ImageRef,
  InputError,
  memo,
  type Reporter,
  type Resources,
  stack,
  unknownName,
  type View,
} from '@fewfold/core';
import { sourceOf } from '@fewfold/datasets';
import {
  averaged,
  type EncoderEnvironment,
  type EncoderStores,
  type OnnxEncoder,
  openEncoder,
} from './encoder/encoder.js';
import { Scheduler } from './encoder/scheduler.js';
import { isHubPath } from './onnx/hub-model.js';
import { imageFeed, imageShape } from './onnx/image-input.js';
import { Model, type RuntimeSettings } from './onnx/model.js';
import type { ModelFile } from './onnx/model-file.js';
import { PixelLoader } from './pixel-loader.js';
import type { PixelPlan } from './preprocess/plan.js';
import { withMirrors } from './preprocess/views.js';

export interface ModelSettings extends RuntimeSettings {
  readonly encoders: Config['encoders'];
  readonly reporter: Reporter;
  readonly stores?: EncoderStores;
  /** Finds the file that a configuration calls `path`. */
  locate(path: string, revision?: string): Promise<ModelFile>;
}

/** The part of a scorer's context that is about models and pixels. Everything opens on first use, and once. */
export class ModelResources implements Omit<Resources, 'split' | 'splitFingerprint'> {
  /** What has been learnt of the graphs by running them, by key. */
  readonly inspections = new Map<string, Uint8Array>();
  readonly #models = new Map<string, Promise<Model>>();
  readonly #encoders = new Map<string, Promise<OnnxEncoder>>();
  readonly #averages = new Map<string, Promise<OnnxEncoder>>();
  readonly #environment: EncoderEnvironment;

  constructor(private readonly settings: ModelSettings) {
    const { threads, reporter, stores } = settings;
    const pixels = new PixelLoader(threads, (message) => reporter.warn(message), stores?.bytes);
    const scheduler = new Scheduler(threads);
    this.#environment = { pixels, scheduler, reporter, stores, inspections: this.inspections };
  }

  readonly encoder = async (name: string, changes: EncoderChanges = {}): Promise<OnnxEncoder> => {
    const { encoders, reporter } = this.settings;
    const entry = entryOf(encoders, name);
    if (!entry) throw new InputError(unknownName('encoder', name, Object.keys(encoders ?? {})));
    const config: EncoderConfig = { ...entry, pool: entry.pool ?? changes.pool };
    const { layers = [] } = changes;
    const { views: own = ['plain'] } = entry;
    const asked = changes.views ?? (entry.flip ? withMirrors(own) : own);
    const views = changes.flip ? withMirrors(asked) : asked;
    const key = (which: unknown, read = layers) => JSON.stringify([name, config.pool, read, which]);
    const open = (some: readonly View[], read = layers): Promise<OnnxEncoder> =>
      memo(this.#encoders, key(some, read), async () => {
        const plain = read.length > 0 && some.length === 1 ? await open(some, []) : undefined;
        const model = await this.model(config.path, config.revision);
        const request = { name, config, views: some, layers: read };
        return openEncoder(request, model, this.#environment, plain);
      });
    const average = async (): Promise<OnnxEncoder> => {
      const all: OnnxEncoder[] = [];
      for (const view of views) all.push(await open([view]));
      return averaged(all);
    };
    try {
      // Inner layers are large, and nobody shares one view of them.
      const encoder = await (views.length === 1 || layers.length > 0
        ? open(views)
        : memo(this.#averages, key(views), average));
      for (const doubt of doubtsAbout(entry, changes, encoder)) reporter.warn(`encoder "${name}" ${doubt}`);
      return encoder;
    } catch (cause) {
      if (!(cause instanceof InputError)) throw cause;
      throw new (cause.constructor as typeof InputError)(`encoder "${name}": ${cause.message}`, { cause });
    }
  };

  readonly graph = async (path: string): Promise<Graph & Fingerprinted> => (await this.model(path)).graph();

  readonly pixels: Resources['pixels'] = async (images, preprocess, input) => {
    const feed = imageFeed(preprocess, input);
    const { data } = stack(await this.#environment.pixels.images(images, feed));
    return { shape: [images.length, ...imageShape(feed)], data };
  };

  readonly nameOf = (image: ImageRef): string => sourceOf(image).name;

  /** The encoders that have run a graph themselves, so far. An average over views is made of several. */
  async openedEncoders(): Promise<OnnxEncoder[]> {
    return Promise.all(this.#encoders.values());
  }

  /** The files that have been opened so far, each under the path and revision that it was asked for by. */
  async openedFiles(): Promise<{ path: string; revision?: string; file: ModelFile }[]> {
    return Promise.all(
      [...this.#models].map(async ([key, model]) => ({ ...JSON.parse(key), file: (await model).file })),
    );
  }

  /** The plans by which a scorer has taken the pixels of any of these images, and not their embeddings. */
  plansFor(images: readonly ImageRef[]): PixelPlan[] {
    return this.#environment.pixels.plansFor(images);
  }

  /** Frees what the worker threads hold of the models. */
  async release(): Promise<void> {
    for (const opened of await Promise.allSettled(this.#models.values()))
      if (opened.status === 'fulfilled') await opened.value.release();
  }

  model(path: string, revision?: string): Promise<Model> {
    const { locate, device, threads } = this.settings;
    return memo(
      this.#models,
      JSON.stringify({ path, revision }),
      async () => new Model(await locate(path, revision), { device, threads }),
    );
  }
}

/** What is missing from an entry, or has no effect. */
function doubtsAbout(entry: EncoderConfig, changes: EncoderChanges, { inspection }: OnnxEncoder): string[] {
  const { path, revision, preprocess, pool, flip, views = [] } = entry;
  const isMirrored = flip || (views.length > 0 && withMirrors(views).length === views.length);
  return [
    preprocess === undefined && 'has no "preprocess", so pixels are only scaled. If that is right, give {}.',
    revision !== undefined && !isHubPath(path) && 'is a local file, so "revision" has no effect.',
    pool && inspection.outputShape.length === 1 && 'gives vectors, so "pool" has no effect.',
    isMirrored && changes.flip && 'has "flip" already, so ":flip" has no further effect on it.',
  ].filter((doubt) => typeof doubt === 'string');
}
