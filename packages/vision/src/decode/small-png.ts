// Small, ordinary PNGs (www.w3.org/TR/png-3), for which a call into sharp costs many times the decoding.
import { crc32, inflateSync } from 'node:zlib';
import { attempt } from '@fewfold/core';
import { type Samples, unpackBits } from './samples.js';

/** About where sharp's speed has paid for its fixed cost. */
const MOST_PIXELS = 2 ** 16;
const [GRAY, PALETTE] = [0, 3];
/** By colour type. */
const CHANNELS = [1, 0, 3, 1, 2, 0, 4];

/** `undefined` leaves the file to sharp: it is large, 16-bit, interlaced, has EXIF or a colour key, or is damaged. */
export function decodeSmallPng(bytes: Buffer): Samples | undefined {
  const chunks = readChunks(bytes);
  const [header, palette, opacity] = ['IHDR', 'PLTE', 'tRNS'].map((type) => chunks?.get(type)?.[0]);
  const compressed = chunks?.get('IDAT');
  if (header?.length !== 13 || !compressed || chunks?.has('eXIf')) return undefined;
  const width = header.readUInt32BE(0);
  const height = header.readUInt32BE(4);
  const [depth, type, interlaced] = [header[8], header[9], header[12]];
  const channels = CHANNELS[type];
  const isSmall = width * height > 0 && width * height < MOST_PIXELS;
  if (!isSmall || interlaced || !channels) return undefined;
  if (!(channels === 1 ? [1, 2, 4, 8] : [8]).includes(depth)) return undefined;
  if (type === PALETTE ? !palette : opacity) return undefined;

  const rowBytes = Math.ceil((width * channels * depth) / 8);
  const filtered = inflate(compressed, (rowBytes + 1) * height);
  const rows = filtered && unfilter(filtered, rowBytes, channels);
  if (!rows) return undefined;
  const scale = type === GRAY ? 255 / (2 ** depth - 1) : 1;
  const data = depth === 8 ? rows : widen(rows, width, height, depth, scale);
  const samples = { width, height, channels, data };
  return type === PALETTE && palette ? lookUp(samples, palette, opacity) : samples;
}

function readChunks(bytes: Buffer): Map<string, Buffer[]> | undefined {
  const chunks = new Map<string, Buffer[]>();
  for (let at = 8; at + 12 <= bytes.length; ) {
    const type = bytes.toString('latin1', at + 4, at + 8);
    if (type === 'IEND') return chunks;
    const end = at + 8 + bytes.readUInt32BE(at);
    if (end + 4 > bytes.length || crc32(bytes.subarray(at + 4, end)) !== bytes.readUInt32BE(end)) break;
    const content = bytes.subarray(at + 8, end);
    if (!chunks.get(type)?.push(content)) chunks.set(type, [content]);
    at = end + 4;
  }
  return undefined;
}

function inflate(parts: Buffer[], size: number): Buffer | undefined {
  const whole = parts.length === 1 ? parts[0] : Buffer.concat(parts);
  const limits = { maxOutputLength: size, chunkSize: size + 64 };
  const result = attempt(() => inflateSync(whole, limits));
  return result?.length === size ? result : undefined;
}

/** Each row is a filter's number, then differences from what that filter predicts. `step` bytes make a pixel. */
function unfilter(filtered: Uint8Array, rowBytes: number, step: number): Uint8Array | undefined {
  // A row of zeros goes first, so that the top row has one above it.
  const out = new Uint8Array(filtered.length - filtered.length / (rowBytes + 1) + rowBytes);
  for (let from = 0, to = rowBytes; from < filtered.length; ) {
    const filter = filtered[from++];
    const second = to + step;
    const end = to + rowBytes;
    if (filter > 4) return undefined;
    if (filter === 0) while (to < end) out[to++] = filtered[from++];
    else if (filter === 2) for (; to < end; to++) out[to] = filtered[from++] + out[to - rowBytes];
    else {
      // The first pixel has nothing to its left.
      const shift = filter === 1 ? 8 : filter === 3 ? 1 : 0;
      for (; to < second; to++) out[to] = filtered[from++] + (out[to - rowBytes] >> shift);
      for (; to < end; to++) {
        const left = out[to - step];
        const up = out[to - rowBytes];
        const predicted =
          filter === 1 ? left : filter === 3 ? (left + up) >> 1 : paeth(left, up, out[to - rowBytes - step]);
        out[to] = filtered[from++] + predicted;
      }
    }
  }
  return out.subarray(rowBytes);
}

/** The neighbour nearest to left + up − corner. Masks stand for branches, which photos make unpredictable. */
function paeth(left: number, up: number, corner: number): number {
  const toLeft = Math.abs(up - corner);
  const toUp = Math.abs(left - corner);
  const toCorner = Math.abs(left + up - 2 * corner);
  const other = up ^ ((up ^ corner) & ((toCorner - toUp) >> 31));
  return left ^ ((left ^ other) & (((toUp - toLeft) | (toCorner - toLeft)) >> 31));
}

function widen(rows: Uint8Array, width: number, height: number, depth: number, scale: number): Uint8Array {
  const data = new Uint8Array(width * height);
  const rowBytes = rows.length / height;
  for (let row = 0, to = 0; row < rows.length; row += rowBytes) {
    for (let x = 0; x < width; x++) data[to++] = unpackBits(rows, row, x, depth) * scale;
  }
  return data;
}

function lookUp(
  { width, height, data: indices }: Samples,
  palette: Buffer,
  opacity?: Buffer,
): Samples | undefined {
  const data = new Uint8Array(indices.length * 4);
  for (let i = 0; i < indices.length; i++) {
    if (indices[i] * 3 >= palette.length) return undefined;
    for (let c = 0; c < 3; c++) data[i * 4 + c] = palette[indices[i] * 3 + c];
    data[i * 4 + 3] = opacity?.[indices[i]] ?? 255;
  }
  return { width, height, channels: 4, data };
}
