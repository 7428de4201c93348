// A segment holds the embeddings of one second or so of work:
//   uint32 count | count SHA-256 digests of images | count float32 embeddings
// It is named by the SHA-256 of its content and never changed, so any number of processes can share a folder.
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { attempt, once, rowsOf, sha256, type Vector } from '@fewfold/core';
import { readPart } from '@fewfold/datasets';
import { asBuffer } from '@fewfold/datasets/buffers';
import type { EmbeddingStore } from './embedding-store.js';

const DIGEST = 32;
const MOST_ROWS = 4096;
const MOST_MILLISECONDS = 1000;

export const SEGMENT_NAME = /^[0-9a-f]{64}$/;

interface Place {
  readonly segment: string;
  readonly row: number;
}

export class SegmentStore implements EmbeddingStore {
  /** A row in use keeps its whole segment alive, so that is not loaded again. One that nobody uses is let go. */
  readonly #loaded = new Map<string, WeakRef<Vector[]>>();
  readonly #rowsByBuffer = new WeakMap<ArrayBufferLike, Vector[]>();
  #unsaved = new Map<string, Vector>();
  #since = 0;

  constructor(
    private readonly folder: string,
    private readonly write: (path: string, content: Uint8Array) => void,
    private readonly readFile: (path: string) => Uint8Array | undefined,
  ) {}

  /** Where each image's embedding is. Only the digests are read for it. */
  readonly #index = once(() => {
    const index = new Map<string, Place>();
    for (const segment of attempt(() => readdirSync(this.folder)) ?? []) {
      if (!SEGMENT_NAME.test(segment)) continue;
      const digests = attempt(() => readDigests(join(this.folder, segment)));
      if (!digests) this.#discard(segment);
      digests?.forEach((digest, row) => {
        index.set(digest, { segment, row });
      });
    }
    return index;
  });

  read(digests: readonly string[]): (Vector | undefined)[] {
    const index = this.#index();
    return digests.map((digest) => {
      const place = index.get(digest);
      return place && this.#rowsOf(place.segment)[place.row];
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
    const content = Buffer.concat([
      new Uint8Array(4),
      Buffer.from(digests.join(''), 'hex'),
      ...Array.from(
        this.#unsaved.values(),
        (row) => new Uint8Array(row.buffer, row.byteOffset, row.byteLength),
      ),
    ]);
    content.writeUInt32LE(digests.length);
    const name = sha256(content);
    this.#unsaved = new Map();
    this.write(join(this.folder, name), content);
    this.#loaded.delete(name); // it may have been found damaged
    for (const [row, digest] of digests.entries()) this.#index().set(digest, { segment: name, row });
  }

  #rowsOf(segment: string): Vector[] {
    const known = this.#loaded.get(segment)?.deref();
    if (known) return known;
    const rows = this.#load(segment);
    this.#loaded.set(segment, new WeakRef(rows));
    if (rows.length > 0) this.#rowsByBuffer.set(rows[0].buffer, rows);
    return rows;
  }

  /** No rows, where the segment is damaged. */
  #load(name: string): Vector[] {
    const content = this.readFile(join(this.folder, name));
    if (!content || sha256(content) !== name) {
      this.#discard(name);
      return [];
    }
    const rows = asBuffer(content).readUInt32LE();
    const start = 4 + DIGEST * rows;
    // Node aligns a file's buffer to 8 bytes, so the floats need no copy.
    const data = new Float32Array(content.buffer, content.byteOffset + start, (content.length - start) / 4);
    return rowsOf({ rows, cols: data.length / rows, data });
  }

  #discard(name: string): void {
    attempt(() => rmSync(join(this.folder, name)));
  }
}

export function readDigests(path: string): string[] {
  const header = asBuffer(readPart(path, 0, 4 + DIGEST * MOST_ROWS));
  const rows = header.readUInt32LE();
  if (rows === 0 || 4 + DIGEST * rows > header.length) throw new Error('a segment is damaged');
  return digestsIn(header.subarray(4, 4 + DIGEST * rows));
}

/** Digests that stand end to end, each in hexadecimal. */
export function digestsIn(bytes: Uint8Array): string[] {
  const hex = asBuffer(bytes).toString('hex');
  const digests: string[] = [];
  for (let at = 0; at < hex.length; at += 2 * DIGEST) digests.push(hex.slice(at, at + 2 * DIGEST));
  return digests;
}
