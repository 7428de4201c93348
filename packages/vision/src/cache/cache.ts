import { readdirSync, readFileSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import {
  attempt,
  type ByteStore,
  fileFault,
  InputError,
  memo,
  messageOf,
  replaceFile,
  sha256,
} from '@fewfold/core';
import type { EmbeddingStore } from './embedding-store.js';
import { readDigests, SEGMENT_NAME, SegmentStore } from './segments.js';
import { SizeLimit } from './size-limit.js';

const EMBEDDINGS = 'embeddings-v1';
const FITTED = 'fitted-v1';
const CHECKSUM = 64;
/** An entry, or what a killed write left of one. Nothing else in the folder is ours to remove. */
const OURS = /^[0-9a-f]{64}(\.[0-9a-f-]{36}\.tmp)?$/;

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
  readonly #limit = new SizeLimit(() =>
    [join(this.folder, FITTED), ...entriesOf(join(this.folder, EMBEDDINGS))].flatMap((part) =>
      entriesOf(part),
    ),
  );
  #writable = true;

  /** `onUnwritable` hears of the first failed write. Unless it throws, the work goes on in memory. */
  constructor(
    folder: string | undefined,
    private readonly onUnwritable: (message: string) => void,
  ) {
    const { FEWFOLD_CACHE_DIR, XDG_CACHE_HOME } = process.env;
    this.folder = resolve(
      folder ?? (FEWFOLD_CACHE_DIR || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'fewfold')),
    );
  }

  readonly bytes: ByteStore = {
    get: (key) => {
      const entry = this.#read(join(this.folder, FITTED, key));
      const content = entry?.subarray(CHECKSUM);
      return content && entry?.toString('latin1', 0, CHECKSUM) === sha256(content)
        ? content
        : this.#unwritten.get(key);
    },
    set: (key, bytes) => {
      this.#write(join(this.folder, FITTED, key), Buffer.concat([Buffer.from(sha256(bytes)), bytes]));
      if (!this.#writable) this.#unwritten.set(key, bytes);
    },
  };

  embeddings(fingerprint: string): EmbeddingStore {
    const folder = join(this.folder, EMBEDDINGS, fingerprint);
    return memo(this.#stores, fingerprint, () => new SegmentStore(folder, this.#write, this.#read));
  }

  usage(): CacheUsage {
    const encoders = entriesOf(join(this.folder, EMBEDDINGS))
      .map((folder) => entriesOf(folder, SEGMENT_NAME))
      .filter((files) => files.length > 0);
    const images = encoders.map(
      (files) => new Set(files.flatMap((file) => attempt(() => readDigests(file)) ?? [])),
    );
    const fitted = entriesOf(join(this.folder, FITTED));
    return {
      embeddings: {
        encoders: encoders.length,
        images: images.reduce((sum, { size }) => sum + size, 0),
        bytes: sizeOf(encoders.flat()),
      },
      fitted: { entries: fitted.length, bytes: sizeOf(fitted) },
      limitBytes: this.#limit.bytes,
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

  readonly #read = (path: string): Buffer | undefined => {
    const content = attempt(() => readFileSync(path));
    if (content) this.#limit.read(path);
    return content;
  };

  readonly #write = (path: string, content: Uint8Array): void => {
    if (!this.#writable) return;
    try {
      replaceFile(path, content);
      this.#limit.written(path, content.length);
    } catch (error) {
      this.#writable = false;
      const reason = error instanceof Error && error.cause ? fileFault(error.cause) : messageOf(error);
      this.onUnwritable(
        `the cache ${this.folder} cannot be written: ${reason}. Name another with --cache-dir.`,
      );
    }
  };
}

function entriesOf(folder: string, pattern: RegExp = OURS): string[] {
  const names = attempt(() => readdirSync(folder)) ?? [];
  return names.filter((name) => pattern.test(name)).map((name) => join(folder, name));
}

function sizeOf(files: readonly string[]): number {
  return files.reduce((sum, file) => sum + (attempt(() => statSync(file).size) ?? 0), 0);
}
