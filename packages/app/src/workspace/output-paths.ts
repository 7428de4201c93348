import {
  accessSync,
  closeSync,
  constants,
  mkdtempSync,
  openSync,
  readSync,
  realpathSync,
  rmdirSync,
  statSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { attempt, fileFault, InputError } from '@fewfold/core';

/** How a bundle, a NumPy array, a per-query table, and an episode file or index of ours begin. */
const RESULT_START =
  /^(FEWFOLD\n|\x93NUMPY|(target,)?way,shot,episode,|\{"version": ?1, ?"(episodes|encoder)")/;
/** Images, archives and weights are binary, except for some Netpbm images. Text in UTF-16 has zero bytes too. */
const BINARY_START = /^P[1-7]\s|^(?!\xff\xfe|\xfe\xff)[^\0]*\0/;
const MODULE = /\.[cm]?[jt]s$/i;
const LABELS = /\.(csv|tsv|jsonl?|txt|xml|ya?ml)$/i;

/**
 * Finds out, before long work, that each flag's file can be written and would replace neither an input nor
 * another flag's file. An input may be a folder. `ownEnding` fits earlier results that only
 * their names tell apart from inputs. Nothing is left behind.
 */
export function checkOutputs(
  outputs: Readonly<Record<string, string | undefined>>,
  inputs: readonly (string | undefined)[],
  ownEnding = /\.(fewfold|onnx)$/i,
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
    const owner = taken.get(identityOf(path)) ?? (!ownEnding.test(path) && likelyInput(path, taken));
    if (owner)
      throw new InputError(`${flag} would overwrite ${path}, which is ${owner}. Give it another path.`);
    if (!isStream(path)) taken.set(identityOf(path), `also given to ${flag}`);
  }
}

/**
 * A dataset's links and tables, and a model's external weights, can lead anywhere. So a file is also spared for what
 * it holds, unless it is an earlier result.
 */
function likelyInput(path: string, taken: ReadonlyMap<string, string>): string | undefined {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return undefined;
  const [file, bytes] = [openSync(path, 'r'), Buffer.alloc(4096)];
  const start = bytes.toString('latin1', 0, readSync(file, bytes));
  closeSync(file);
  if (RESULT_START.test(start)) return undefined;
  if (BINARY_START.test(start)) return 'an image or other data, and no earlier result';
  if (MODULE.test(path)) return 'a program';
  const folders = [resolve(path), placeOf(path)].flatMap(foldersAbove);
  const isInside = folders.some((folder) => taken.has(identityOf(folder)));
  return isInside && LABELS.test(path) ? "inside an input's folder, and may hold its labels" : undefined;
}

function foldersAbove(path: string): string[] {
  return dirname(path) === path ? [] : [dirname(path), ...foldersAbove(dirname(path))];
}

/** A device or a pipe, such as /dev/stdout, is written to and never replaced. */
export function isStream(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isFile() === false;
}

/** Where a path leads, through any links. */
export function placeOf(path: string): string {
  return attempt(() => realpathSync(path)) ?? resolve(path);
}

/** The same for every name of one file: through links, and in any letter case where the system ignores that. */
function identityOf(path: string): string {
  const place = placeOf(path);
  const stats = attempt(() => statSync(place, { bigint: true }));
  if (stats?.ino) return `${stats.dev}:${stats.ino}`;
  // It is yet to be written, or on a network drive that numbers no files. It is known by its folder and its name.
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
