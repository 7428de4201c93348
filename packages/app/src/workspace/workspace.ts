import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import {
  type Config,
  cachedState,
  type DataSource,
  type FittedState,
  InputError,
  type Provider,
  type Registry,
  type Reporter,
  readJson,
  Scorers,
  type Split,
  type TaskShape,
  validateConfig,
  validateScorers,
} from '@fewfold/core';
import {
  Cache,
  type EncoderStores,
  fetchFromHub,
  isHubPath,
  ModelResources,
  modelFromFile,
} from '@fewfold/vision';
import { Data } from './data.js';
import { type CommonOptions, collecting, threadsOf, wholeNumber } from './options.js';
import { importPlugin, registryWith } from './plugins.js';

export const DEFAULT_CONFIG = 'adapters.json';
const MOST_CONFIG_BYTES = 4 * 2 ** 20;

export function readConfig(path: string): Config {
  if (!existsSync(path)) {
    throw new InputError(
      `there is no configuration at ${path}. Name one with --config, or make one with "fewfold add MODEL.onnx" ` +
        'or "fewfold init PHOTOS".',
    );
  }
  return validateConfig(readJson(path, 'configuration', MOST_CONFIG_BYTES), path);
}

/** `config` stands in for the file's content, for a configuration that is not written yet. */
export async function openWorkspace(options: CommonOptions, config?: Config): Promise<Workspace> {
  const path = resolve(options.config ?? DEFAULT_CONFIG);
  const content = config ?? readConfig(path);
  const imported: Provider[] = [];
  for (const specifier of content.plugins ?? []) imported.push(await importPlugin(specifier, path));
  const registry = await registryWith(options.plugins, imported);
  validateScorers(content, registry.types, path);
  return new Workspace(path, content, registry, options);
}

/** The composition root: one configuration, joined to its dataset, its models and the cache. */
export class Workspace {
  readonly seed: number;
  readonly fitSeed: number;
  readonly threads: number;
  readonly device: string;
  readonly reporter: Reporter & { readonly warnings: readonly string[] };
  readonly cache: Cache;
  readonly data: Data;
  readonly models: ModelResources;

  constructor(
    readonly path: string,
    readonly config: Config,
    readonly registry: Registry,
    options: CommonOptions,
  ) {
    const { maxPerClass, skipDamaged } = options;
    if (maxPerClass !== undefined) wholeNumber('max-per-class', maxPerClass, 1);
    this.seed = wholeNumber('seed', options.seed ?? 0, 0);
    this.fitSeed = wholeNumber('fit-seed', options.fitSeed ?? 0, 0);
    this.threads = threadsOf(options);
    this.device = options.device ?? 'cpu';
    this.reporter = collecting(options.reporter);
    this.cache = new Cache(options.cacheDir, (message) =>
      this.reporter.warn(`${message} Going on without it.`),
    );
    const { fitSeed, threads, reporter, cache } = this;
    const source = options.data === undefined ? this.#resolveData(config.data) : resolve(options.data);
    this.data = new Data(source, { fitSeed, threads, reporter, cache, maxPerClass, skipDamaged });
    this.models = this.modelsWith(this.cache);
  }

  /** A path of the configuration. */
  resolve(path: string): string {
    return resolve(dirname(this.path), path);
  }

  /** The configuration, its dataset, and every value in it that looks like a path. No output may replace one. */
  get inputs(): string[] {
    const pathsIn = (value: unknown): string[] => {
      if (typeof value === 'string') return /[./]/.test(value) ? [this.resolve(value)] : [];
      return typeof value === 'object' && value !== null ? Object.values(value).flatMap(pathsIn) : [];
    };
    return [this.path, ...pathsIn(this.data.source), ...pathsIn(this.config)];
  }

  /** Models that keep their embeddings in `stores`. */
  modelsWith(stores: EncoderStores): ModelResources {
    const { threads, device, reporter } = this;
    const hub = join(this.cache.folder, 'hub');
    const locate = async (path: string, revision = 'main') =>
      modelFromFile(isHubPath(path) ? await fetchFromHub(path, revision, hub, reporter) : this.resolve(path));
    return new ModelResources({ encoders: this.config.encoders, threads, device, reporter, stores, locate });
  }

  /** The configuration's scorers, for tasks of one shape. */
  scorers(task: TaskShape, fitted: FittedState = cachedState(this.cache.bytes)): Scorers {
    const { config, registry, reporter, fitSeed, threads, data, models } = this;
    const split = async (name: 'train' | 'val'): Promise<Split | undefined> => {
      if (name !== 'train' && name !== 'val')
        throw new InputError(`a scorer may read "train" and "val", not "${name}".`);
      return (await data.splitsIfAny(task.way))[name];
    };
    const { encoder, graph, pixels, nameOf } = models;
    const splitFingerprint = async (name: 'train' | 'val') => data.fingerprint(await split(name));
    const resources = { encoder, graph, pixels, nameOf, split, splitFingerprint };
    return new Scorers({ config, registry, resources, fitted, reporter, fitSeed, threads }, task);
  }

  #resolveData(source?: DataSource): DataSource | undefined {
    if (typeof source !== 'object') return source === undefined ? source : this.resolve(source);
    return Object.fromEntries(Object.entries(source).map(([split, path]) => [split, this.resolve(path)]));
  }
}
