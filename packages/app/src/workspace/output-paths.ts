import { accessSync, constants, mkdtempSync, realpathSync, rmdirSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { fileFault, InputError } from '@fewfold/core';

/**
 * Finds out, before long work, that each flag's file can be written and would replace neither an input nor
 * another flag's file. Nothing is left behind.
 */
export function checkOutputs(
  outputs: Readonly<Record<string, string | undefined>>,
  inputs: readonly (string | undefined)[],
): void {
  const taken = new Map<string, string>();
  for (const path of inputs) if (path) taken.set(identityOf(path), 'an input');
  for (const [flag, path] of Object.entries(outputs)) {
    if (path === undefined) continue;
    if (path === '') throw new InputError(`${flag} needs the name of a file.`);
    try {
      tryWriting(path);
    } catch (cause) {
      throw new InputError(`cannot write ${path}: ${fileFault(cause)}. Give ${flag} another path.`, {
        cause,
      });
    }
    const owner = taken.get(identityOf(path));
    if (owner)
      throw new InputError(`${flag} would overwrite ${path}, which is ${owner}. Give it another path.`);
    if (!isStream(path)) taken.set(identityOf(path), `also given to ${flag}`);
  }
}

/** A device or a pipe, such as /dev/stdout, is written to and never replaced. */
export function isStream(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isFile() === false;
}

/** Where a path leads, through any links. */
export function placeOf(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return resolve(path);
  }
}

/** The same for every name of one file: through links, and in any letter case where the system ignores that. */
function identityOf(path: string): string {
  const place = placeOf(path);
  try {
    const { dev, ino } = statSync(place, { bigint: true });
    if (ino !== 0n) return `${dev}:${ino}`; // some network drives number no files
  } catch {
    // It is yet to be written, and is known by its folder and its name.
  }
  if (dirname(place) === place) return place;
  const ignoresCase = process.platform === 'darwin' || process.platform === 'win32';
  const name = ignoresCase ? basename(place).normalize().toLowerCase() : basename(place);
  return `${identityOf(dirname(place))}/${name}`;
}

function tryWriting(path: string): void {
  const existing = statSync(path, { throwIfNoEntry: false });
  if (existing?.isDirectory() || /[/\\]$/.test(path)) throw new Error('it is a folder');
  if (existing) accessSync(path, constants.W_OK);
  if (isStream(path)) return;
  let folder = dirname(placeOf(path));
  while (folder !== dirname(folder) && !statSync(folder, { throwIfNoEntry: false })) folder = dirname(folder);
  rmdirSync(mkdtempSync(join(folder, '.fewfold-')));
}
