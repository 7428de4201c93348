import { dirname, join, resolve } from 'node:path';
import { type Config, cachedState, type DataSource, type Provider, validateScorers } from '@fewfold/core';
import { Cache, hubModel, isHubPath, modelFromFile } from '@fewfold/vision';
import { type Composition, compose, type Source } from '../compose.js';
import type { CommonOptions } from '../options/common.js';
import { patternsOf } from '../options/pattern.js';
import { type Settings, settingsOf } from '../options/settings.js';
import { DEFAULT_CONFIG, readConfig } from './configuration.js';
import { Data } from './data.js';
import { importPlugin } from './plugins.js';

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

/** All that a command which reads a configuration works with. */
export interface Workspace extends Omit<ConfigurationSource & Settings, 'plugins'>, Composition {
  readonly seed: number;
  /** Another composition of the same data and cache, in which no model is open yet. */
  composeAnew(config?: Config): Promise<Composition>;
}

/**
 * `content` stands in for the file's, for a configuration that is not written yet. `replace` gives parts to use in
 * place of the configuration's.
 */
export async function openWorkspace(
  options: CommonOptions,
  content?: Config,
  replace?: (own: ConfigurationSource) => Partial<ConfigurationSource>,
): Promise<Workspace> {
  const settings = await settingsOf(options);
  const own = await configurationSource(options, settings, content);
  const source = { ...own, ...replace?.(own) };
  const composeAnew = (config = source.config) => compose({ ...source, config }, settings);
  const composition = await composeAnew();
  validateScorers(source.config, composition.registry.types, source.path);
  return {
    ...settings,
    ...source,
    ...composition,
    composeAnew,
    seed: options.seed ?? 0,
  };
}

async function configurationSource(
  options: CommonOptions,
  { threads, reporter }: Settings,
  content?: Config,
): Promise<ConfigurationSource> {
  const { maxPerClass, skipDamaged, fitSeed = 0 } = options;
  const path = resolve(options.config ?? DEFAULT_CONFIG);
  const config = content ?? readConfig(path);
  const within = (file: string): string => resolve(dirname(path), file);
  const plugins: Provider[] = [];
  for (const specifier of config.plugins ?? []) plugins.push(await importPlugin(specifier, path));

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
