// A file that a server edits while other programs may replace it. There is no lock, which a kill could leave behind:
// a writer makes its temporary file, removes every other writer's, compares the file, and only then renames. Of two
// writers, one always loses its temporary file or finds the other's content.
import { existsSync, readFileSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../errors.js';
import { sha256 } from './hash.js';
import { fileFault } from './json.js';
import { moveIntoPlace, temporariesOf, temporaryFor } from './write-file.js';

/** How long another writer is given to finish. After that it is taken for killed. */
const PATIENCE_MILLISECONDS = 2000;

/** Someone else has changed the file, and a save would wipe out their work. */
export class ConflictError extends InputError {
  override readonly name: string = 'ConflictError';
}

export class EditedFile {
  /** Of the file as it was opened or last saved. */
  #digest?: string;

  /** `content` is what the caller has read, or nothing where there is no file yet. */
  constructor(
    readonly path: string,
    content?: Uint8Array,
  ) {
    this.#digest = content && sha256(content);
  }

  /** Removes what killed processes left of their saves. */
  async tidy(): Promise<void> {
    await removeRivals(this.#target());
  }

  /** Replaces the whole file, unless it has changed. A save that fails has changed nothing. */
  async save(content: Uint8Array): Promise<void> {
    const [target, digest] = [this.#target(), sha256(content)];
    let temporary: string | undefined;
    try {
      temporary = temporaryFor(target);
      const mode = statSync(target, { throwIfNoEntry: false })?.mode;
      writeFileSync(temporary, content, { mode, flush: true });
      await removeRivals(target, temporary);
      if (!this.#moveOverUnchanged(temporary, target))
        throw new ConflictError(`nothing was changed: ${this.path} is no longer the file that was opened.`);
      this.#digest = digest;
    } catch (cause) {
      if (temporary) rmSync(temporary, { force: true });
      if (cause instanceof ConflictError) throw cause;
      throw new Error(`nothing was changed: cannot write ${this.path}: ${fileFault(cause)}.`, { cause });
    }
  }

  #moveOverUnchanged(temporary: string, target: string): boolean {
    // Hashing a large file takes long enough for another to be moved over it.
    const stamp = stampOf(this.path);
    const digest = stamp && sha256(readFileSync(this.path));
    if (digest !== this.#digest || stampOf(this.path) !== stamp) return false;
    try {
      moveIntoPlace(temporary, target);
      return true;
    } catch (error) {
      if (existsSync(temporary)) throw error;
      return false;
    }
  }

  #target(): string {
    return existsSync(this.path) ? realpathSync(this.path) : this.path;
  }
}

function stampOf(path: string): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats && `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
}

/** Two writers wait for each other, and the later one runs out of patience first. */
async function removeRivals(target: string, own?: string): Promise<void> {
  const started = Date.now();
  for (const rival of temporariesOf(target).filter((each) => each !== own)) {
    const written = Math.min(started, statSync(rival, { throwIfNoEntry: false })?.mtimeMs ?? 0);
    while (existsSync(rival) && Date.now() - written < PATIENCE_MILLISECONDS) await sleep(10);
    if (own === undefined || existsSync(own)) rmSync(rival, { force: true });
  }
}
