import { accessSync, constants, mkdtempSync, realpathSync, rmdirSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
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
  for (const path of inputs) if (path) taken.set(placeOf(path), 'an input');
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
    const owner = taken.get(placeOf(path));
    if (owner)
      throw new InputError(`${flag} would overwrite ${path}, which is ${owner}. Give it another path.`);
    if (!isStream(path)) taken.set(placeOf(path), `also given to ${flag}`);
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

function tryWriting(path: string): void {
  const existing = statSync(path, { throwIfNoEntry: false });
  if (existing?.isDirectory() || /[/\\]$/.test(path)) throw new Error('it is a folder');
  if (existing) accessSync(path, constants.W_OK);
  if (isStream(path)) return;
  let folder = dirname(placeOf(path));
  while (folder !== dirname(folder) && !statSync(folder, { throwIfNoEntry: false })) folder = dirname(folder);
  rmdirSync(mkdtempSync(join(folder, '.fewfold-')));
}
