// Lists a zip from its central directory (PKWARE's APPNOTE.TXT, sections 4.3.12 to 4.3.16 and 4.5.3).
// For 28,000 entries this took 41 ms of CPU, node-stream-zip 314 ms and yauzl 3.9 s, and neither of those
// gives a worker thread a plain description by which to read one entry synchronously.
import { isUtf8 } from 'node:buffer';
import { statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { InputError, listSome } from '@fewfold/core';
import { asBuffer } from '../buffers.js';
import type { ImageSource } from '../images/image-source.js';
import { checkCount } from '../limits.js';
import { readPart } from '../read-file.js';

type Entry = Extract<ImageSource, { kind: 'zip' }>;

const END = Buffer.from('PK\x05\x06', 'latin1');
const [ZIP64_LOCATOR, ENTRY] = [0x07064b50, 0x02014b50];
const [ZIP64_FIELD, UNICODE_PATH_FIELD] = [0x0001, 0x7075];
const [ZIP64_END, ZIP64_END_BYTES, LOCATOR_BYTES] = [0x06064b50, 56, 20];
const OVERFLOWED = 0xffffffff;

/** Every entry, folders included, under the name that the zip gives it. */
export function listZip(path: string, warn: (message: string) => void): Entry[] {
  try {
    const { entries, guessed } = parseDirectory(readDirectory(path), path);
    if (guessed.length > 0) {
      warn(
        `${path} does not say how its names are encoded, so they are read as code page 437 and may be garbled: ` +
          `${listSome(guessed, 2)}. If so, unpack it with their code page, as in "unzip -O GBK".`,
      );
    }
    return entries;
  } catch (cause) {
    if (!(cause instanceof RangeError)) throw cause;
    throw new InputError(`the zip ${path} is damaged. Download or make it again.`, { cause });
  }
}

/** `shift` is the number of bytes in front of the zip, such as a self-extractor, which its offsets do not count. */
function readDirectory(path: string): { directory: Buffer; shift: number } {
  const { size } = statSync(path);
  const readAt = (at: number, length: number) => asBuffer(readPart(path, at, length));
  const tail = readAt(Math.max(0, size - 0x10100), 0x10100); // a comment of up to 64 KiB ends the file
  const end = tail.lastIndexOf(END);
  if (end < 0) {
    throw new InputError(
      readAt(0, 2).toString() === 'PK'
        ? `the zip ${path} is cut short. Download or make it again.`
        : `${path} is not a dataset. Give a folder, a .zip, an .npz, a table or an EasySet .json; unpack other archives first.`,
    );
  }
  let count = tail.readUInt16LE(end + 10);
  let length = tail.readUInt32LE(end + 12);
  let offset = tail.readUInt32LE(end + 16);
  let directoryEnd = size - tail.length + end;
  if (end >= LOCATOR_BYTES && tail.readUInt32LE(end - LOCATOR_BYTES) === ZIP64_LOCATOR) {
    directoryEnd -= LOCATOR_BYTES + ZIP64_END_BYTES;
    if (readAt(directoryEnd, 4).readUInt32LE() !== ZIP64_END) directoryEnd = readUInt64(tail, end - 12);
    const record = readAt(directoryEnd, ZIP64_END_BYTES);
    [count, length, offset] = [32, 40, 48].map((at) => readUInt64(record, at));
  }
  if (offset + length > directoryEnd) throw new RangeError('the directory lies past its own end');
  const startsAt = (at: number) => length > 0 && readAt(at, 4).readUInt32LE() === ENTRY;
  const shift = startsAt(directoryEnd - length) ? directoryEnd - length - offset : 0;
  checkCount(count, 'files', path);
  return { directory: readAt(offset + shift, length), shift };
}

/** `guessed` has the names whose encoding is unknown. */
function parseDirectory({ directory, shift }: ReturnType<typeof readDirectory>, path: string) {
  const view = new DataView(directory.buffer, directory.byteOffset, directory.length);
  const entries: Entry[] = [];
  const guessed: string[] = [];
  for (let at = 0; at < directory.length; ) {
    if (view.getUint32(at, true) !== ENTRY) throw new RangeError('an entry has no signature');
    const nameEnd = at + 46 + view.getUint16(at + 28, true);
    const extraEnd = nameEnd + view.getUint16(at + 30, true);
    const utf8 = utf8Name(directory, at + 46, nameEnd);
    const entry = {
      kind: 'zip' as const,
      name: utf8 ?? '',
      path,
      offset: view.getUint32(at + 42, true),
      compressedSize: view.getUint32(at + 20, true),
      size: view.getUint32(at + 24, true),
      method: view.getUint16(at + 10, true),
      crc: view.getUint32(at + 16, true),
    };
    for (let field = nameEnd; field + 4 <= extraEnd; ) {
      const id = view.getUint16(field, true);
      const next = field + 4 + view.getUint16(field + 2, true);
      if (id === UNICODE_PATH_FIELD && next > field + 9)
        entry.name = directory.toString('utf8', field + 9, next);
      if (id === ZIP64_FIELD) {
        const wide = (['size', 'compressedSize', 'offset'] as const).filter(
          (key) => entry[key] === OVERFLOWED,
        );
        for (const [i, key] of wide.entries()) entry[key] = readUInt64(directory, field + 4 + 8 * i);
      }
      field = next;
    }
    if (utf8 === undefined && entry.name === '') {
      const { decode } = createRequire(import.meta.url)('iconv-lite');
      entry.name = decode(directory.subarray(at + 46, nameEnd), 'cp437');
      guessed.push(entry.name);
    }
    entry.offset += shift;
    entries.push(entry);
    at = extraEnd + view.getUint16(at + 32, true);
  }
  return { entries, guessed };
}

/** The flag for UTF-8 is no guide: macOS writes UTF-8 without setting it. */
function utf8Name(directory: Buffer, start: number, end: number): string | undefined {
  const name = directory.toString('utf8', start, end);
  return !name.includes('\ufffd') || isUtf8(directory.subarray(start, end)) ? name : undefined;
}

function readUInt64(bytes: Buffer, at: number): number {
  return Number(bytes.readBigUInt64LE(at));
}
