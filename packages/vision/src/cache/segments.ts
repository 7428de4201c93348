// A segment holds the embeddings of one second or so of work:
//   uint32 count | count SHA-256 digests of images | count float32 embeddings
// It is named by the SHA-256 of its content and never changed, so any number of processes can share a folder.
import { rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { attempt, once, rowsOf, sha256, stack, type Vector } from '@fewfold/core';
import { readPart } from '@fewfold/datasets';
import { asBuffer } from '@fewfold/datasets/buffers';
import { type CacheFiles, entriesOf } from './files.js';

const DIGEST = 32;
const MOST_ROWS = 4096;
const MOST_MILLISECONDS = 1000;

/** One encoder's embeddings, by the digest of the image. */
export interface EmbeddingStore {
  /** A bundle's store gives what it has, and takes nothing more. */
  readonly readOnly?: boolean;
  read(digests: readonly string[]): (Vector | undefined)[];
  add(digest: string, embedding: Vector): void;
  /** Makes what was added last. */
  flush(): void;
}

interface Segment {
  readonly path: string;
  /** A row in use keeps them all alive, so they are not loaded again. Those that nobody uses are let go. */
  rows?: WeakRef<Vector[]>;
}

interface Place {
  readonly segment: Segment;
  readonly row: number;
}

const rowsByBuffer = new WeakMap<ArrayBufferLike, Vector[]>();

export class SegmentStore implements EmbeddingStore {
  readonly #unsaved = new Map<string, Vector>();
  #since = 0;

  constructor(
    private readonly folder: string,
    private readonly files: CacheFiles,
  ) {}

  readonly #index = once(() => indexOf(this.folder));

  read(digests: readonly string[]): (Vector | undefined)[] {
    const index = this.#index();
    return digests.map((digest) => {
      const place = index.get(digest);
      if (!place) return undefined;
      const rows = place.segment.rows?.deref() ?? this.#load(place.segment);
      return rows[place.row];
    });
  }

  add(digest: string, embedding: Vector): void {
    if (this.#unsaved.size === 0) this.#since = Date.now();
    this.#unsaved.set(digest, embedding);
    const waited = Date.now() - this.#since;
    if (this.#unsaved.size >= MOST_ROWS || waited >= MOST_MILLISECONDS) this.flush();
  }

  flush(): void {
    if (this.#unsaved.size === 0) return;
    const digests = [...this.#unsaved.keys()];
    const floats = new Uint8Array(stack([...this.#unsaved.values()]).data.buffer);
    const keys = Buffer.from(digests.join(''), 'hex');
    const content = Buffer.concat([new Uint8Array(4), keys, floats]);
    content.writeUInt32LE(digests.length);
    this.#unsaved.clear();
    const segment = { path: join(this.folder, sha256(content)) };
    this.files.write(segment.path, content);
    for (const [row, digest] of digests.entries()) this.#index().set(digest, { segment, row });
  }

  #load(segment: Segment): Vector[] {
    const content = this.files.read(segment.path);
    const isIntact = content && sha256(content) === basename(segment.path);
    if (!isIntact) attempt(() => rmSync(segment.path));
    const rows = isIntact ? rowsIn(content) : [];
    segment.rows = new WeakRef(rows);
    return rows;
  }
}

function rowsIn(content: Uint8Array): Vector[] {
  const count = asBuffer(content).readUInt32LE();
  const start = 4 + DIGEST * count;
  const floats = (content.length - start) / 4;
  // Node aligns a file's buffer to 8 bytes, so the floats need no copy.
  const data = new Float32Array(content.buffer, content.byteOffset + start, floats);
  const rows = rowsOf({ rows: count, cols: data.length / count, data });
  rowsByBuffer.set(data.buffer, rows);
  return rows;
}

/** Where each image's embedding is, in one encoder's folder. Only the digests are read for it. */
function indexOf(folder: string): Map<string, Place> {
  const index = new Map<string, Place>();
  for (const path of segmentsIn(folder)) {
    const segment = { path };
    const digests = digestsOf(path);
    if (digests.length === 0) attempt(() => rmSync(path));
    for (const [row, digest] of digests.entries()) index.set(digest, { segment, row });
  }
  return index;
}

export function segmentsIn(folder: string): string[] {
  return entriesOf(folder).filter((path) => !path.endsWith('.tmp'));
}

/** None, where the segment is damaged. */
export function digestsOf(path: string): string[] {
  const header = attempt(() => readPart(path, 0, 4 + DIGEST * MOST_ROWS));
  if (!header || header.length < 4) return [];
  const end = 4 + DIGEST * asBuffer(header).readUInt32LE();
  return end > header.length ? [] : digestsIn(header.subarray(4, end));
}

/** Digests that stand end to end, each in hexadecimal. */
export function digestsIn(bytes: Uint8Array): string[] {
  const hex = asBuffer(bytes).toString('hex');
  return hex.match(/.{64}/g) ?? [];
}
