import { readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import type * as Jsonc from 'jsonc-parser';
import { InputError, messageOf } from '../errors.js';
import { decodeText } from './text.js';

/** Reads a user's JSON file. `what` names it in messages, as in "configuration". */
export function readJson(path: string, what: string, maxBytes: number = 2 ** 28): unknown {
  return parseJson(readText(path, what, maxBytes), `the ${what} ${path}`);
}

/** `file` is what messages call the text. */
export function parseJson(text: string, file: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    if (text.trim() === '') throw new InputError(`${file} is empty.`);
    throw new InputError(`${file} is not valid JSON${faultIn(text)}.`, { cause: error });
  }
}

export function readText(path: string, what: string, maxBytes: number): string {
  try {
    if (statSync(path).size > maxBytes)
      throw new Error(`it is larger than the limit of ${maxBytes / 2 ** 20} MB`);
    return decodeText(readFileSync(path));
  } catch (error) {
    throw new InputError(`cannot read the ${what} ${path}: ${fileFault(error)}.`, { cause: error });
  }
}

/** A file system error in plain words. */
export function fileFault(error: unknown): string {
  const faults: Record<string, string> = {
    ENOENT: 'there is no such file or folder',
    ENOTDIR: 'a part of the path is not a folder',
    EEXIST: 'a file is in the way',
    EISDIR: 'it is a folder',
    EACCES: 'permission is denied',
    EPERM: 'permission is denied',
    EROFS: 'the file system is read-only',
    ENOSPC: 'the disk is full',
  };
  return faults[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);
}

/** V8 does not always say where JSON goes wrong, so a second parser is asked. */
function faultIn(text: string): string {
  const { parse, printParseErrorCode } = createRequire(import.meta.url)('jsonc-parser') as typeof Jsonc;
  const errors: Jsonc.ParseError[] = [];
  parse(text, errors, { disallowComments: true });
  if (errors.length === 0) return '';
  const before = text.slice(0, errors[0].offset);
  const lines = before.split('\n');
  const isTrailingComma = before.trimEnd().endsWith(',') && /[}\]]/.test(text[before.length]);
  const words = printParseErrorCode(errors[0].error)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase();
  const place = `line ${lines.length}, column ${lines[lines.length - 1].length + 1}`;
  return ` at ${place}: ${isTrailingComma ? 'a comma before this bracket must go' : words}`;
}
