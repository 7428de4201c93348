// Small, ordinary JPEGs, through libjpeg in WebAssembly. It gives sharp's pixels without sharp's fixed cost.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { flatten, type Samples } from './samples.js';

/** About where sharp's speed has paid for its fixed cost. */
const MOST_PIXELS = 200_000;
const MOST_BYTES = 48_000;
const CODEC = '@jsquash/jpeg/codec/dec/mozjpeg_dec';
const [BASELINE, PROGRESSIVE, START_OF_SCAN, APP1] = [0xc0, 0xc2, 0xda, 0xe1];

interface Codec {
  decode(bytes: Uint8Array, orient: boolean): { width: number; height: number; data: Uint8Array } | null;
}

let codec: Promise<Codec> | undefined;
let complaints = 0;

/** `undefined` leaves the file to sharp: it is large, CMYK, oddly subsampled, has EXIF, or is damaged. */
export async function decodeSmallJpeg(bytes: Buffer): Promise<Samples | undefined> {
  if (!isSmallJpeg(bytes)) return undefined;
  codec ??= loadCodec();
  const libjpeg = await codec;
  const before = complaints;
  try {
    const rgba = libjpeg.decode(bytes, false);
    return rgba && complaints === before ? flatten({ ...rgba, channels: 4 }, 'none') : undefined;
  } catch {
    codec = undefined; // libjpeg exits on an error, and frees nothing
    return undefined;
  }
}

async function loadCodec(): Promise<Codec> {
  const { default: create } = await import(`${CODEC}.js`);
  const wasmBinary = readFileSync(createRequire(import.meta.url).resolve(`${CODEC}.wasm`));
  return create({ wasmBinary, printErr: () => complaints++ });
}

/** Walks the segments ahead of the pixels: 0xff, a marker, and a length that counts itself. */
export function isSmallJpeg(bytes: Buffer): boolean {
  if (bytes.length > MOST_BYTES) return false;
  let fits = false;
  for (let at = 2; at + 4 <= bytes.length && bytes[at] === 0xff; at += 2 + bytes.readUInt16BE(at + 2)) {
    const marker = bytes[at + 1];
    if (marker === START_OF_SCAN) return fits;
    if (marker === APP1) return false;
    if ((marker === BASELINE || marker === PROGRESSIVE) && at + 9 <= bytes.length) {
      const height = bytes.readUInt16BE(at + 5);
      const width = bytes.readUInt16BE(at + 7);
      const [components, luma, blue, red] = [9, 11, 14, 17].map((offset) => bytes[at + offset]);
      const isChromaPlain = blue === 0x11 && red === 0x11;
      // 4:4:4, 4:2:2 and 4:2:0. Releases of libjpeg differ in how they widen any other.
      const usual = components === 3 && [0x11, 0x21, 0x22].includes(luma) && isChromaPlain;
      fits = width * height < MOST_PIXELS && (components === 1 || usual);
    }
  }
  return false;
}
