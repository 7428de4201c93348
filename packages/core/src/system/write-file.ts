// Ready-made atomic writers hook the process's signals as they load, which a library must not do to its host.
// So only the part that differs by platform comes from one: the rename that waits for a virus scanner.
import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import stubborn from 'stubborn-fs';
import { attempt, InputError } from '../errors.js';
import { fileFault } from './json.js';

const TEMPORARY = /\.[0-9a-f-]{36}\.tmp$/;
/** A temporary file that has not grown for this long has no writer any more. */
const ABANDONED_MILLISECONDS = 600_000;
const BLOCKED_MILLISECONDS = 5000;

/** Writes a whole file or none of it, and makes its folder. Ctrl-C waits until it is in place. */
export function writeAtomically(path: string, content: Uint8Array | string): void {
  const release = holdSignals();
  try {
    removeAbandoned(replaceFile(path, content));
  } finally {
    release();
  }
}

/**
 * `writeAtomically` for a folder that clears up after kills by itself, as the cache does. A reader never sees half.
 * It returns where the file is, past any link.
 */
export function replaceFile(path: string, content: Uint8Array | string): string {
  let temporary: string | undefined;
  try {
    const existing = statSync(path, { throwIfNoEntry: false });
    // A device or a pipe, such as /dev/stdout, must be written to and not replaced.
    if (existing && !existing.isFile()) {
      writeFileSync(path, content);
      return path;
    }
    const target = existing ? realpathSync(path) : path;
    temporary = temporaryFor(target);
    writeFileSync(temporary, content, { mode: existing?.mode });
    moveIntoPlace(temporary, target);
    return target;
  } catch (error) {
    if (temporary) rmSync(temporary, { force: true });
    throw new InputError(`cannot write ${path}: ${fileFault(error)}.`, { cause: error });
  }
}

/** A new name beside `path`, whose folder it makes. */
export function temporaryFor(path: string): string {
  mkdirSync(dirname(path), { recursive: true });
  return `${path}.${randomUUID()}.tmp`;
}

/** On Windows a rename fails while a virus scanner or an indexer has either file open, so it is tried again. */
export function moveIntoPlace(temporary: string, path: string): void {
  stubborn.retry.renameSync({ timeout: BLOCKED_MILLISECONDS })(temporary, path);
}

export function isAbandoned(path: string): boolean {
  const stats = TEMPORARY.test(path) ? statSync(path, { throwIfNoEntry: false }) : undefined;
  return stats !== undefined && Date.now() - stats.mtimeMs > ABANDONED_MILLISECONDS;
}

/** Removes what killed processes left of their writes to `path`. */
export function removeAbandoned(path: string): void {
  // The file may be someone else's.
  for (const temporary of temporariesOf(path)) attempt(() => isAbandoned(temporary) && rmSync(temporary));
}

/** The writes to `path` that are under way, or were killed. */
export function temporariesOf(path: string): string[] {
  const names = attempt(() => readdirSync(dirname(path))) ?? []; // a folder may be writable and not readable
  return names
    .filter((name) => TEMPORARY.test(name) && name.replace(TEMPORARY, '') === basename(path))
    .map((name) => path + name.slice(basename(path).length));
}

/** Puts off the signals that would end the process at once. One that the host listens for cannot interrupt a write. */
function holdSignals(): () => void {
  const held = (['SIGINT', 'SIGTERM', 'SIGHUP'] as const).filter((name) => process.listenerCount(name) === 0);
  const stopHolding = (): void => {
    for (const name of held) process.off(name, passOn);
  };
  const passOn = (name: string): void => {
    stopHolding();
    if (process.listenerCount(name) === 0) process.kill(process.pid, name);
  };
  for (const name of held) process.on(name, passOn);
  // A signal is heard only as the event loop polls, which it does for certain between two immediates.
  return () => setImmediate(() => setImmediate(stopHolding));
}
