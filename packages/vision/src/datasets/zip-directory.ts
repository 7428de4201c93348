// Lists a zip from its central directory (PKWARE's APPNOTE.TXT, sections 4.3.12 to 4.3.16 and 4.5.3).
// For 28,000 entries this took 41 ms of CPU, node-stream-zip 314 ms and yauzl 3.9 s, and neither of those
// gives a worker thread a plain description by which to read one entry synchronously.
import { isUtf8 } from 'node:buffer';
import { closeSync, fstatSync, openSync } from 'node:fs';
import { InputError } from '@fewfold/core';
import { readAt } from '../buffers.js';
import type { ImageSource } from '../image-source.js';
import { LIMITS } from '../limits.js';

const END = Buffer.from('PK\x05\x06', 'latin1');
const [ZIP64_LOCATOR, ENTRY] = [0x07064b50, 0x02014b50];
const [ZIP64_FIELD, UNICODE_PATH_FIELD] = [0x0001, 0x7075];
const OVERFLOWED = 0xffffffff;
/** The upper half of code page 437, in which a name that is not UTF-8 is written. */
const CP437 =
  'ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐' +
  '└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u00a0';

/** Every entry, folders included, under the name that the zip gives it. */
export function listZip(path: string): ImageSource[] {
  const file = openSync(path, 'r');
  try {
    return parseDirectory(readDirectory(file, path), path);
  } catch (cause) {
    if (!(cause instanceof RangeError)) throw cause;
    throw new InputError(`the zip ${path} is damaged. Download or make it again.`, { cause });
  } finally {
    closeSync(file);
  }
}

function readDirectory(file: number, path: string): Buffer {
  const { size } = fstatSync(file);
  const tail = readAt(file, Math.max(0, size - 0x10100), 0x10100); // a comment of up to 64 KiB ends the file
  const end = tail.lastIndexOf(END);
  if (end < 0) {
    throw new InputError(
      readAt(file, 0, 2).toString() === 'PK'
        ? `the zip ${path} is cut short. Download or make it again.`
        : `${path} is not a dataset. Give a folder, a .zip, a .csv or an EasySet .json; unpack other archives first.`,
    );
  }
  let [count, length, offset] = [
    tail.readUInt16LE(end + 10),
    tail.readUInt32LE(end + 12),
    tail.readUInt32LE(end + 16),
  ];
  if (end >= 20 && tail.readUInt32LE(end - 20) === ZIP64_LOCATOR) {
    const record = readAt(file, readUInt64(tail, end - 12), 56);
    [count, length, offset] = [32, 40, 48].map((at) => readUInt64(record, at));
  }
  if (offset + length > size) throw new RangeError('the directory lies past the end of the file');
  if (count > LIMITS.files) {
    throw new InputError(`${path} holds ${count} files, and the limit is ${LIMITS.files}. Use a part of it.`);
  }
  return readAt(file, offset, length);
}

function parseDirectory(directory: Buffer, path: string): ImageSource[] {
  const view = new DataView(directory.buffer, directory.byteOffset, directory.length);
  const entries: ImageSource[] = [];
  for (let at = 0; at < directory.length; ) {
    if (view.getUint32(at, true) !== ENTRY) throw new RangeError('an entry has no signature');
    const nameEnd = at + 46 + view.getUint16(at + 28, true);
    const extraEnd = nameEnd + view.getUint16(at + 30, true);
    const entry = {
      kind: 'zip' as const,
      name: decodeName(directory, at + 46, nameEnd),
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
    entries.push(entry);
    at = extraEnd + view.getUint16(at + 32, true);
  }
  return entries;
}

/** The flag for UTF-8 is no guide: macOS writes UTF-8 without setting it. */
function decodeName(directory: Buffer, start: number, end: number): string {
  const name = directory.toString('utf8', start, end);
  if (!name.includes('\ufffd') || isUtf8(directory.subarray(start, end))) return name;
  return directory
    .toString('latin1', start, end)
    .replace(/[\x80-\xff]/g, (byte) => CP437[byte.charCodeAt(0) - 128]);
}

function readUInt64(bytes: Buffer, at: number): number {
  return Number(bytes.readBigUInt64LE(at));
}
