import { resolve } from 'node:path';
import type { Provider } from '@fewfold/core';
import { importPlugin, passedPlugin } from '../workspace/plugins.js';
import { type RunOptions, threadsOf } from './common.js';
import { collecting, type Warnings } from './reporter.js';

/** `RunOptions`, checked and with their defaults. */
export interface Settings {
  readonly threads: number;
  readonly device: string;
  readonly reporter: Warnings;
  /** The caller's plug-ins. */
  readonly plugins: readonly Provider[];
}

export async function settingsOf(
  options: RunOptions & { readonly pluginModules?: readonly string[] },
): Promise<Settings> {
  const plugins = (options.plugins ?? []).map(passedPlugin);
  for (const specifier of options.pluginModules ?? [])
    plugins.push(await importPlugin(specifier, resolve('package.json')));
  const reporter = collecting(options.reporter);
  return { threads: threadsOf({ ...options, reporter }), device: options.device ?? 'cpu', reporter, plugins };
}
