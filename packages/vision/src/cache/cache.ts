import { rmdirSync, rmSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { attempt, type ByteStore, fileFault, InputError, memo, sha256 } from '@fewfold/core';
import { CacheFiles, entriesOf } from './files.js';
import { digestsOf, type EmbeddingStore, SegmentStore, segmentsIn } from './segments.js';

const EMBEDDINGS = 'embeddings-v1';
const FITTED = 'fitted-v1';
const CHECKSUM = 64;

export interface CacheUsage {
  readonly embeddings: { readonly encoders: number; readonly images: number; readonly bytes: number };
  readonly fitted: { readonly entries: number; readonly bytes: number };
  /** The size past which the entries that were used longest ago are dropped. */
  readonly limitBytes?: number;
}

/** Embeddings and fitted state on disk, under hashes of all that determines them. */
export class Cache {
  readonly folder: string;
  readonly #stores = new Map<string, EmbeddingStore>();
  readonly #unwritten = new Map<string, Uint8Array>();
  readonly #files: CacheFiles;

  /** `onUnwritable` hears of the first failed write. Unless it throws, the work goes on in memory. */
  constructor(folder: string | undefined, onUnwritable: (message: string) => void) {
    const { FEWFOLD_CACHE_DIR, XDG_CACHE_HOME } = process.env;
    const caches = XDG_CACHE_HOME || join(homedir(), '.cache');
    const usual = FEWFOLD_CACHE_DIR || join(caches, 'fewfold');
    this.folder = resolve(folder ?? usual);
    this.#files = new CacheFiles(
      () => [join(this.folder, FITTED), ...entriesOf(join(this.folder, EMBEDDINGS))],
      (reason) =>
        onUnwritable(`the cache ${this.folder} cannot be written: ${reason}. Name another with --cache-dir.`),
    );
  }

  readonly bytes: ByteStore = {
    get: (key) => {
      const entry = this.#files.read(join(this.folder, FITTED, key));
      const content = entry?.subarray(CHECKSUM);
      const checksum = entry && String.fromCharCode(...entry.subarray(0, CHECKSUM));
      return content && checksum === sha256(content) ? content : this.#unwritten.get(key);
    },
    set: (key, bytes) => {
      const entry = Buffer.concat([Buffer.from(sha256(bytes)), bytes]);
      this.#files.write(join(this.folder, FITTED, key), entry);
      if (!this.#files.isWritable) this.#unwritten.set(key, bytes);
    },
  };

  embeddings(fingerprint: string): EmbeddingStore {
    const folder = join(this.folder, EMBEDDINGS, fingerprint);
    return memo(this.#stores, fingerprint, () => new SegmentStore(folder, this.#files));
  }

  usage(): CacheUsage {
    const folders = entriesOf(join(this.folder, EMBEDDINGS));
    const encoders = folders.map(segmentsIn).filter((files) => files.length > 0);
    const images = encoders.reduce((sum, files) => sum + new Set(files.flatMap(digestsOf)).size, 0);
    const fitted = entriesOf(join(this.folder, FITTED));
    return {
      embeddings: { encoders: encoders.length, images, bytes: sizeOf(encoders.flat()) },
      fitted: { entries: fitted.length, bytes: sizeOf(fitted) },
      limitBytes: this.#files.limit,
    };
  }

  clear(): void {
    try {
      for (const part of [EMBEDDINGS, FITTED].map((name) => join(this.folder, name))) {
        for (const entry of entriesOf(part)) rmSync(entry, { recursive: true, force: true });
        attempt(() => rmdirSync(part));
      }
    } catch (cause) {
      throw new InputError(`cannot clear the cache ${this.folder}: ${fileFault(cause)}.`, { cause });
    }
  }
}

function sizeOf(files: readonly string[]): number {
  return files.reduce((sum, file) => sum + (attempt(() => statSync(file).size) ?? 0), 0);
}
