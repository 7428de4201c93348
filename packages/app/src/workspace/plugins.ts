import { existsSync, readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { adaptersPlugin } from '@fewfold/adapters';
import {
  fingerprintOf,
  InputError,
  messageOf,
  type Plugin,
  type Provider,
  Registry,
  sha256,
} from '@fewfold/core';
import { gbrffPlugin } from '@fewfold/gbrff';
import { simforestPlugin } from '@fewfold/simforest';
import { VERSION } from './version.js';

export const BUILT_IN: readonly Plugin[] = [adaptersPlugin, simforestPlugin, gbrffPlugin];

/** The built-in plug-ins, those that the caller passes, and those that were imported for a configuration. */
export function registryWith(
  passed: readonly Plugin[] = [],
  imported: readonly Provider[] = [],
): Promise<Registry> {
  const own = passed.map((plugin) => thirdParty(plugin, 'a plug-in that was passed', sourceOf(plugin)));
  return Registry.of([
    ...BUILT_IN.map((plugin) => ({ plugin, builtIn: true, fingerprint: VERSION })),
    ...own,
    ...imported.filter(({ plugin }) => !passed.some(({ name }) => name === plugin.name)),
  ]);
}

/** Imports a local module or an installed package, as the file `from` would. */
export async function importPlugin(specifier: string, from: string): Promise<Provider> {
  const which = `the plug-in "${specifier}"`;
  const local = resolve(dirname(from), specifier);
  const isLocal = /^[./]/.test(specifier) || (/\.[cm]?[jt]s$/.test(specifier) && existsSync(local));
  if (isLocal && !existsSync(local)) throw new InputError(`cannot load ${which}: there is no file ${local}.`);
  try {
    const url = isLocal
      ? pathToFileURL(local).href
      : (await import('import-meta-resolve')).resolve(specifier, pathToFileURL(from).href);
    const { default: exported } = await import(url);
    // A CommonJS build of "export default" nests it once more.
    return thirdParty(exported?.default ?? exported, which, sha256(readFileSync(new URL(url))));
  } catch (cause) {
    if (cause instanceof InputError) throw cause;
    const advice = {
      ERR_MODULE_NOT_FOUND: ' Is it installed?',
      ERR_UNKNOWN_FILE_EXTENSION:
        ' This Node does not run TypeScript: compile the module, and list the result.',
    }[(cause as NodeJS.ErrnoException)?.code ?? ''];
    const asModule = /outside a module|token 'export'/.test(messageOf(cause)) ? ' End its name in .mjs.' : '';
    throw new InputError(
      `cannot load ${which}: ${messageOf(cause).replace(/\.?$/, '.')}${advice ?? asModule}`,
      {
        cause,
      },
    );
  }
}

function thirdParty(plugin: Plugin, which: string, code: string): Provider {
  if (typeof plugin?.name !== 'string') {
    throw new InputError(
      `${which} has no name. It must be "export default definePlugin({ name, scorers })".`,
    );
  }
  return { plugin, builtIn: false, fingerprint: fingerprintOf([plugin.name, plugin.version, code]) };
}

function sourceOf(plugin: Plugin): string {
  return JSON.stringify(plugin, (_key, value) => (typeof value === 'function' ? String(value) : value));
}
