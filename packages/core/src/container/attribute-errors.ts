import { fileURLToPath } from 'node:url';
import { InputError, messageOf, UnsupportedTaskError } from '../errors.js';

/** Whose code is running. */
export interface ErrorSource {
  readonly scorer: string;
  /** Set for a third party's scorer, whose every fault is the user's to mend. */
  readonly plugin?: string;
}

/** The folder of all our packages, in a clone or installed. */
const OURS = new URL('../../..', import.meta.url).href;

const attributed = new WeakSet<Error>();

/** Runs a scorer's code, and stamps its name on what it throws. The innermost scorer is the one named. */
export async function attributeErrors<T>(
  { scorer, plugin }: ErrorSource,
  work: () => T | Promise<T>,
): Promise<T> {
  try {
    return await work();
  } catch (cause) {
    if (cause instanceof Error && attributed.has(cause)) throw cause;
    const expected = cause instanceof InputError;
    const Type =
      cause instanceof UnsupportedTaskError ? UnsupportedTaskError : expected || plugin ? InputError : Error;
    const fault =
      plugin && !expected ? `plug-in "${plugin}" failed: ${messageWithPlace(cause)}` : messageOf(cause);
    const error = new Type(`scorer "${scorer}": ${fault}`, { cause });
    attributed.add(error);
    throw error;
  }
}

/** The message of a third party's error, with the file and line at which their own code last ran. */
export function messageWithPlace(error: unknown): string {
  const stack = (error instanceof Error && error.stack) || '';
  const frames = [...stack.matchAll(/^ +at (?:async )?(?:.*? \()?(.+)(:\d+:\d+)\)?$/gm)];
  const theirs = frames.find(([, file]) => !file.startsWith('node:') && !file.startsWith(OURS));
  if (!theirs) return messageOf(error);
  const [, file, position] = theirs;
  return `${messageOf(error)} (at ${file.startsWith('file:') ? fileURLToPath(file) : file}${position})`;
}
