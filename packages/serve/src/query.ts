import { InputError, unknownName } from '@fewfold/core';
import type { Rejection } from './contracts.js';

const FLAGS = new Map([
  ['', true],
  ['true', true],
  ['false', false],
]);

/** `?reject`, `?reject=0.6` or `?keep=0.9`. Their ranges are for the classifier to judge. Python spells it `True`. */
export function rejectionOf(request: Request): Rejection {
  const { reject, keep } = parametersOf(request, ['reject', 'keep']);
  return {
    reject:
      reject === undefined ? undefined : (FLAGS.get(reject.toLowerCase()) ?? numberOf('reject', reject)),
    keep: keep === undefined ? undefined : numberOf('keep', keep),
  };
}

/** A name is a parameter and not a part of the path, where "." and ".." would be lost. */
export function namesOf(request: Request, keys: readonly string[]): string[] {
  const parameters = parametersOf(request, keys);
  return keys.map((key) => {
    const name = parameters[key];
    if (!name?.trim()) throw new InputError(`give the name as a parameter, as in ?${key}=owl.`);
    return name;
  });
}

export function newName(name: string): string {
  if (/^\P{Cc}{1,200}$/u.test(name)) return name;
  throw new InputError('a new name has 1 to 200 characters, and no control character.');
}

function parametersOf(request: Request, known: readonly string[]): Record<string, string | undefined> {
  const found: Record<string, string> = {};
  for (const [key, value] of new URL(request.url).searchParams) {
    if (!known.includes(key)) throw new InputError(unknownName('parameter', key, known));
    if (key in found) throw new InputError(`the parameter "${key}" is given twice.`);
    found[key] = value;
  }
  return found;
}

function numberOf(key: string, text: string): number {
  if (text.trim() !== '' && Number.isFinite(Number(text))) return Number(text);
  throw new InputError(
    `the parameter "${key}" must be a number from 0 to 1${key === 'reject' ? ', true or false' : ''}, not "${text}".`,
  );
}
