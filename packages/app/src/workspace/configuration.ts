// Reads a configuration file, and adds to it.
import { existsSync } from 'node:fs';
import { dirname, relative, resolve, sep } from 'node:path';
import {
  type Config,
  type EncoderConfig,
  entryOf,
  fingerprintOf,
  InputError,
  readJson,
  readText,
  validateConfig,
  writeAtomically,
} from '@fewfold/core';
import { isHubPath } from '@fewfold/vision';
import type { Node } from 'jsonc-parser';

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

export type Additions = Pick<Config, 'data' | 'encoders' | 'scorers' | 'default'>;

const EMPTY = '{\n  "version": 1\n}\n';

/** How the configuration at `configPath` refers to a file. */
export function pathFrom(configPath: string, file: string): string {
  if (isHubPath(file)) return file;
  return relative(dirname(resolve(configPath)), resolve(file)).replaceAll(sep, '/') || '.';
}

/**
 * What to call an encoder: the name of an equal entry, or else `wanted`, with a number where that is taken. An
 * entry gives way only if it serves nothing but scorers that are being `replaced`.
 */
export function encoderName(
  { encoders = {}, scorers = {} }: Config,
  encoder: EncoderConfig,
  wanted: string,
  replaced: readonly string[],
): string {
  const twin = Object.keys(encoders).find((name) => fingerprintOf(encoders[name]) === fingerprintOf(encoder));
  if (twin !== undefined) return twin;
  const kept = Object.entries(scorers).filter(([name]) => !replaced.includes(name));
  const mentioned = kept.flatMap(([, { type: _, ...options }]) => JSON.stringify(options).split(/[":]/));
  const isFree = (name: string) =>
    !entryOf(encoders, name) || (replaced.length > 0 && !mentioned.includes(name));
  for (let number = 1; ; number++) {
    const name = number === 1 ? wanted : `${wanted}-${number}`;
    if (isFree(name)) return name;
  }
}

/** The configuration as it would be with the additions. Nothing is written. An entry that differs is refused. */
export function withAdditions(path: string, additions: Additions, replace = false): Config {
  const config: Config = existsSync(path) ? readConfig(path) : { version: 1 };
  for (const section of ['encoders', 'scorers'] as const) {
    for (const [name, entry] of Object.entries(additions[section] ?? {})) {
      const present = entryOf<object>(config[section], name);
      if (replace || !present || fingerprintOf(present) === fingerprintOf(entry)) continue;
      throw new InputError(
        `${path} already has another "${name}" among its ${section}. Replace it with --force, or choose another name or --config.`,
      );
    }
  }
  const encoders = { ...config.encoders, ...additions.encoders };
  const scorers = { ...config.scorers, ...additions.scorers };
  const merged = { ...config, data: config.data ?? additions.data, encoders, scorers };
  return validateConfig(JSON.parse(JSON.stringify(merged)), path);
}

/** Adds entries to a configuration, or makes one. Every other byte stays as it was, and so does its `data`. */
export async function editConfig(path: string, additions: Additions, replace = false): Promise<void> {
  withAdditions(path, additions, replace);
  const { parseTree, findNodeAtLocation } = await import('jsonc-parser');
  let text = existsSync(path) ? readText(path, 'configuration', Number.POSITIVE_INFINITY) : EMPTY;
  const find = (keys: string[]): Node | undefined => findNodeAtLocation(parseTree(text) as Node, keys);
  const put = (keys: string[], value: unknown, overwrite: boolean): void => {
    const present = find(keys);
    if (!present) text = appended(text, find(keys.slice(0, -1)) as Node, keys, value);
    else if (overwrite)
      text = text.slice(0, present.offset) + oneLine(value) + text.slice(present.offset + present.length);
  };
  if (additions.data !== undefined) put(['data'], additions.data, false);
  for (const section of ['encoders', 'scorers'] as const) {
    for (const [name, entry] of Object.entries(additions[section] ?? {})) {
      put([section], {}, false);
      put([section, name], entry, replace);
    }
  }
  if (additions.default !== undefined) put(['default'], additions.default, true);
  writeAtomically(path, text);
}

/** Puts a last property into an object, in the file's own indentation and line ends. */
function appended(text: string, object: Node, keys: readonly string[], value: unknown): string {
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const line = (depth: number): string => (text.includes('\r\n') ? '\r\n' : '\n') + step.repeat(depth);
  const property = `${line(keys.length)}${JSON.stringify(keys.at(-1))}: ${oneLine(value)}`;
  const last = object.children?.at(-1);
  if (last)
    return `${text.slice(0, last.offset + last.length)},${property}${text.slice(last.offset + last.length)}`;
  return `${text.slice(0, object.offset)}{${property}${line(keys.length - 1)}}${text.slice(object.offset + object.length)}`;
}

function oneLine(value: unknown): string {
  return JSON.stringify(value, null, 1)
    .replace(/\[\n */g, '[')
    .replace(/\n *\]/g, ']')
    .replace(/\n */g, ' ');
}
