import { closeSync, openSync } from 'node:fs';
import { crc32, inflateRawSync } from 'node:zlib';
import { asBuffer } from '../buffers.js';
import { readAt } from '../read-file.js';

/** All that is needed to read one entry without the zip's directory. */
export interface ZipEntry {
  /** Of the zip file. */
  readonly path: string;
  /** Of the entry's local header. */
  readonly offset: number;
  readonly compressedSize: number;
  readonly size: number;
  readonly method: number;
  readonly crc: number;
}

const [STORED, DEFLATED] = [0, 8];
const LOCAL_HEADER = { signature: 0x04034b50, length: 30 };
/** Room for the name and extra fields of nearly any entry, so that one read fetches header and content. */
const HEADER_ROOM = 256;
const DAMAGED = 'its entry in the zip is damaged. Download or make the zip again.';

export function readZipEntry({ path, offset, compressedSize, size, method, crc }: ZipEntry): Uint8Array {
  const file = openBriefly(path);
  const head = readAt(file, offset, HEADER_ROOM + compressedSize);
  const start = contentStart(head);
  if (head[6] & 1) throw new Error('it is encrypted. Unpack the zip first.');
  if (method !== STORED && method !== DEFLATED) {
    throw new Error(`it is compressed by method ${method}, and only deflate is read. Unpack the zip first.`);
  }
  const stored =
    start <= HEADER_ROOM
      ? head.subarray(start, start + compressedSize)
      : readAt(file, offset + start, compressedSize);
  const content = method === STORED ? stored : inflate(stored, size);
  if (content.length !== size || crc32(content) !== crc) throw new Error(DAMAGED);
  return content;
}

/** Where an entry's content starts in the zip, if it is stored as it is. */
export function storedAt({ path, offset, method }: ZipEntry): number | undefined {
  const head = readAt(openBriefly(path), offset, LOCAL_HEADER.length);
  const start = contentStart(head);
  return method === STORED && !(head[6] & 1) ? offset + start : undefined;
}

function contentStart(bytes: Uint8Array): number {
  const head = asBuffer(bytes);
  if (head.length < LOCAL_HEADER.length || head.readUInt32LE(0) !== LOCAL_HEADER.signature)
    throw new Error(DAMAGED);
  return LOCAL_HEADER.length + head.readUInt16LE(26) + head.readUInt16LE(28);
}

function inflate(stored: Uint8Array, size: number): Uint8Array {
  try {
    // An entry that understates its size is stopped there.
    return inflateRawSync(stored, { maxOutputLength: size + 1, chunkSize: size + 64 });
  } catch (cause) {
    throw new Error(DAMAGED, { cause });
  }
}

const openFiles = new Map<string, number>();

/** A loop over many entries opens the zip once. It is closed as soon as the loop yields. */
function openBriefly(path: string): number {
  const held = openFiles.get(path);
  if (held !== undefined) return held;
  const file = openSync(path, 'r');
  openFiles.set(path, file);
  queueMicrotask(() => {
    openFiles.delete(path);
    closeSync(file);
  });
  return file;
}
