import { randomUUID } from 'node:crypto';
import { mkdirSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { InputError } from '../errors.js';
import { fileFault } from './json.js';

/** Writes a whole file or none of it, and makes its folder. A reader never sees half, even after a kill. */
export function writeAtomically(path: string, content: Uint8Array | string): void {
  let temporary: string | undefined;
  try {
    const existing = statSync(path, { throwIfNoEntry: false });
    // A device or a pipe, such as /dev/stdout, must be written to and not replaced.
    if (existing && !existing.isFile()) {
      writeFileSync(path, content);
      return;
    }
    const target = existing ? realpathSync(path) : path;
    mkdirSync(dirname(target), { recursive: true });
    temporary = `${target}.${randomUUID()}.tmp`;
    writeFileSync(temporary, content, { mode: existing?.mode });
    renameSync(temporary, target);
  } catch (error) {
    if (temporary) rmSync(temporary, { force: true });
    throw new InputError(`cannot write ${path}: ${fileFault(error)}.`, { cause: error });
  }
}
