// A segment holds the embeddings of one second or so of work:
//   uint32 count | count SHA-256 digests of images | count float32 embeddings
// It is named by the SHA-256 of its content and never changed, so any number of processes can share a folder.
import { closeSync, openSync, readdirSync, readFileSync, readSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { memo, once, rowsOf, sha256, stack, type Vector } from '@fewfold/core';
import type { EmbeddingStore } from './embedding-store.js';

const DIGEST = 32;
const MOST_ROWS = 4096;
const MOST_MILLISECONDS = 1000;

export const SEGMENT_NAME = /^[0-9a-f]{64}$/;

export class SegmentStore implements EmbeddingStore {
  #unsaved = new Map<string, Vector>();
  #since = 0;

  constructor(
    private readonly folder: string,
    private readonly write: (path: string, content: Uint8Array) => void,
  ) {}

  /** Which segment has each image. Only the digests are read for it. */
  readonly #index = once(() => {
    const index = new Map<string, string>();
    for (const name of attempt(() => readdirSync(this.folder)) ?? []) {
      if (!SEGMENT_NAME.test(name)) continue;
      const digests = attempt(() => readDigests(join(this.folder, name)));
      if (!digests) this.#discard(name);
      for (const digest of digests ?? []) index.set(digest, name);
    }
    return index;
  });

  read(digests: readonly string[]): (Vector | undefined)[] {
    const index = this.#index();
    const segments = new Map<string, Map<string, Vector>>();
    return digests.map((digest) => {
      const name = index.get(digest);
      return name === undefined ? undefined : memo(segments, name, () => this.#load(name)).get(digest);
    });
  }

  add(digest: string, embedding: Vector): void {
    if (this.#unsaved.size === 0) this.#since = Date.now();
    this.#unsaved.set(digest, embedding);
    if (this.#unsaved.size >= MOST_ROWS || Date.now() - this.#since >= MOST_MILLISECONDS) this.flush();
  }

  flush(): void {
    if (this.#unsaved.size === 0) return;
    const digests = [...this.#unsaved.keys()];
    const count = Buffer.alloc(4);
    count.writeUInt32LE(digests.length);
    const { data } = stack([...this.#unsaved.values()]);
    const content = Buffer.concat([count, Buffer.from(digests.join(''), 'hex'), new Uint8Array(data.buffer)]);
    const name = sha256(content);
    this.#unsaved = new Map();
    this.write(join(this.folder, name), content);
    for (const digest of digests) this.#index().set(digest, name);
  }

  #load(name: string): Map<string, Vector> {
    const content = attempt(() => readFileSync(join(this.folder, name)));
    if (!content || sha256(content) !== name) {
      this.#discard(name);
      return new Map();
    }
    const rows = content.readUInt32LE();
    const data = new Float32Array(new Uint8Array(content.subarray(4 + DIGEST * rows)).buffer);
    const vectors = rowsOf({ rows, cols: data.length / rows, data });
    return new Map(digestsIn(content.subarray(4), rows).map((digest, row) => [digest, vectors[row]]));
  }

  #discard(name: string): void {
    attempt(() => rmSync(join(this.folder, name)));
  }
}

export function readDigests(path: string): string[] {
  const file = openSync(path, 'r');
  try {
    const header = Buffer.alloc(4 + DIGEST * MOST_ROWS);
    const length = readSync(file, header);
    const rows = header.readUInt32LE();
    if (rows === 0 || 4 + DIGEST * rows > length) throw new Error('a segment is damaged');
    return digestsIn(header.subarray(4), rows);
  } finally {
    closeSync(file);
  }
}

function digestsIn(bytes: Buffer, count: number): string[] {
  return Array.from({ length: count }, (_, row) => bytes.toString('hex', DIGEST * row, DIGEST * (row + 1)));
}

/** Whatever goes wrong with a cache's file, the answer is to do without it. */
export function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
