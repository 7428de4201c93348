// Image formats by their first bytes. A file's ending is only a hint, and often a wrong one.
import { InputError } from '@fewfold/core';

export type Format = 'jpeg' | 'png' | 'webp' | 'tiff' | 'gif' | 'bmp' | 'avif' | 'heic' | 'netpbm' | 'npy';

/** As many bytes as `formatOf` reads. */
export const SIGNATURE_BYTES = 32;

/** Patterns over the bytes in hexadecimal. */
const SIGNATURES: [Format, RegExp][] = [
  ['png', /^89504e470d0a1a0a/],
  ['jpeg', /^ffd8ff/],
  ['webp', /^52494646.{8}57454250/],
  ['tiff', /^(49492[ab]00|4d4d002[ab])/],
  ['gif', /^474946383[79]61/],
  ['bmp', /^424d.{26}000000/],
  ['netpbm', /^503[1-6](0a|0d|20|09)+(23|3\d)/], // P1 to P6, then a comment or the width
  ['npy', /^934e554d5059/],
  ['avif', /^.{8}66747970(.{8})*617669(66|73)/], // ftyp, with the brand avif or avis
  ['heic', /^.{8}66747970(686569|686576|6d696631|6d736631)/], // ftyp, then hei…, hev…, mif1 or msf1
];

export function formatOf(bytes: Uint8Array): Format | undefined {
  const head = Buffer.from(bytes.subarray(0, SIGNATURE_BYTES)).toString('hex');
  return SIGNATURES.find(([, pattern]) => pattern.test(head))?.[0];
}

export function damaged(format: string, detail: string): InputError {
  return new InputError(`it is a damaged ${format.toUpperCase()} file (${detail}). Replace it or remove it.`);
}

/** Whether a TIFF's first image stores floats: its tag SampleFormat is 3. */
export function isFloatTiff(bytes: Uint8Array): boolean {
  if (bytes[0] !== bytes[1] || formatOf(bytes) !== 'tiff') return false;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const little = bytes[0] === 0x49;
  const short = (at: number) => view.getUint16(at, little);
  const size = short(2) === 43 ? 8 : 4; // BigTIFF has wider offsets and counts
  const wide = (at: number) =>
    size === 8 ? Number(view.getBigUint64(at, little)) : view.getUint32(at, little);
  try {
    const directory = wide(size);
    const [count, first] = size === 8 ? [wide(directory), directory + 8] : [short(directory), directory + 2];
    for (let i = 0, at = first; i < count; i++, at += 4 + 2 * size) {
      const value = at + 4 + size;
      if (short(at) === 339) return short(2 * wide(at + 4) > size ? wide(value) : value) === 3;
    }
  } catch {
    // It is cut short, which its decoder will say.
  }
  return false;
}
