import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import {
  type Config,
  cachedState,
  type DataSource,
  InputError,
  type Provider,
  readJson,
  validateConfig,
} from '@fewfold/core';
import { Cache, hubModel, isHubPath, modelFromFile } from '@fewfold/vision';
import type { Source } from '../compose.js';
import { type CommonOptions, wholeNumber } from '../options/common.js';
import { patternsOf } from '../options/pattern.js';
import type { Settings } from '../options/settings.js';
import { Data } from './data.js';
import { importPlugin } from './plugins.js';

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

/** A configuration, joined to its dataset and the cache. */
export interface ConfigurationSource extends Source {
  readonly path: string;
  readonly data: Data;
  readonly cache: Cache;
  /** The configuration, its dataset, and every value in it that looks like a path. No output may replace one. */
  readonly inputs: readonly string[];
  /** A path of the configuration. */
  resolve(path: string): string;
}

/** `content` stands in for the file's, for a configuration that is not written yet. */
export async function configurationSource(
  options: CommonOptions,
  { threads, reporter }: Settings,
  content?: Config,
): Promise<ConfigurationSource> {
  const path = resolve(options.config ?? DEFAULT_CONFIG);
  const config = content ?? readConfig(path);
  const within = (file: string): string => resolve(dirname(path), file);
  const plugins: Provider[] = [];
  for (const specifier of config.plugins ?? []) plugins.push(await importPlugin(specifier, path));

  const { maxPerClass, skipDamaged } = options;
  if (maxPerClass !== undefined) wholeNumber('max-per-class', maxPerClass, 1);
  const fitSeed = wholeNumber('fit-seed', options.fitSeed ?? 0, 0);
  const cache = new Cache(options.cacheDir, (message) => reporter.warn(`${message} Going on without it.`));
  const configured = config.data === undefined ? undefined : resolveData(config.data, within);
  const dataset = options.data === undefined ? configured : resolve(options.data);
  const patterns = await patternsOf(options);
  const hub = join(cache.folder, 'hub');
  return {
    path,
    config,
    plugins,
    fitSeed,
    cache,
    stores: cache,
    fitted: cachedState(cache.bytes),
    data: new Data(dataset, { fitSeed, threads, reporter, cache, maxPerClass, skipDamaged, patterns }),
    inputs: [path, ...pathsIn([dataset, config]).map(within)],
    resolve: within,
    locate: async (model, revision = 'main') =>
      modelFromFile(isHubPath(model) ? await hubModel(model, revision, hub, reporter) : within(model)),
  };
}

function resolveData(source: DataSource, within: (path: string) => string): DataSource {
  if (typeof source === 'string') return within(source);
  return Object.fromEntries(Object.entries(source).map(([split, path]) => [split, within(path)]));
}

function pathsIn(value: unknown): string[] {
  if (typeof value === 'string') return /[./]/.test(value) ? [value] : [];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(pathsIn) : [];
}
