import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import {
  fingerprintOf,
  InputError,
  memo,
  messageOf,
  messageWithPlace,
  type Plugin,
  type Provider,
  Registry,
  sha256,
} from '@fewfold/core';
import { BUILT_IN } from './built-in.js';
import { VERSION } from './version.js';

/** The names of the first release. Never add to them: a later name may be one that users have taken. */
const RESERVED =
  `ensemble protonet matchingnet relationnet feat deepset infopatch episode centroid linear simforest
  gbrff mean calibrated flip`.split(/\s+/);

/** The hash of each module as it was first imported. */
const firstHashes = new Map<string, string>();

/** The built-in plug-ins, the caller's, and those of a configuration, which give way to the caller's. */
export function registryWith(
  callers: readonly Provider[] = [],
  configured: readonly Provider[] = [],
): Registry {
  const builtIn = BUILT_IN.map((plugin) => ({ plugin, builtIn: true, fingerprint: VERSION }));
  const others = configured.filter(({ plugin }) => !callers.some((each) => each.plugin.name === plugin.name));
  return new Registry([...builtIn, ...callers, ...others], RESERVED);
}

export function passedPlugin(plugin: Plugin): Provider {
  const code = JSON.stringify(plugin, (_key, value) => (typeof value === 'function' ? String(value) : value));
  return thirdParty(plugin, 'a plug-in that was passed', code);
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
    const hash = sha256(readFileSync(new URL(url)));
    // Node runs a module once. Its old code must not be taken for a file that has been edited since.
    const isEdited = memo(firstHashes, url, () => hash) !== hash;
    if (isEdited) delete createRequire(url).cache[realpathSync(new URL(url))];
    const { default: exported } = await import(isEdited ? `${url}?${hash}` : url);
    // A CommonJS build of "export default" nests it once more.
    return thirdParty(exported?.default ?? exported, which, hash);
  } catch (cause) {
    if (cause instanceof InputError) throw cause;
    const advice = {
      ERR_MODULE_NOT_FOUND: ' Is it installed?',
      ERR_UNKNOWN_FILE_EXTENSION:
        ' This Node does not run TypeScript: compile the module, and list the result.',
    }[(cause as NodeJS.ErrnoException)?.code ?? ''];
    const asModule = /outside a module|token 'export'/.test(messageOf(cause)) ? ' End its name in .mjs.' : '';
    const reason = (advice ? messageOf : messageWithPlace)(cause).replace(/\.?$/, '.');
    throw new InputError(`cannot load ${which}: ${reason}${advice ?? asModule}`, { cause });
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
