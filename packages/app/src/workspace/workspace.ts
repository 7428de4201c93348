import { type Config, validateScorers } from '@fewfold/core';
import { type Composition, compose } from '../compose.js';
import { type CommonOptions, wholeNumber } from '../options/common.js';
import { type Settings, settingsOf } from '../options/settings.js';
import { type ConfigurationSource, configurationSource } from './configuration.js';

/** All that a command which reads a configuration works with. */
export interface Workspace
  extends Omit<ConfigurationSource, 'plugins'>,
    Omit<Settings, 'plugins'>,
    Composition {
  readonly seed: number;
  /** Another composition of the same data and cache, in which no model is open yet. */
  composeAnew(config?: Config): Promise<Composition>;
}

/** `config` stands in for the file's content, for a configuration that is not written yet. */
export async function openWorkspace(options: CommonOptions, config?: Config): Promise<Workspace> {
  const settings = await settingsOf(options);
  return workspaceOf(await configurationSource(options, settings, config), settings, options.seed);
}

export async function workspaceOf(
  source: ConfigurationSource,
  settings: Settings,
  seed = 0,
): Promise<Workspace> {
  const composeAnew = (changed = source.config) => compose({ ...source, config: changed }, settings);
  const composition = await composeAnew();
  validateScorers(source.config, composition.registry.types, source.path);
  return { ...settings, ...source, ...composition, composeAnew, seed: wholeNumber('seed', seed, 0) };
}
