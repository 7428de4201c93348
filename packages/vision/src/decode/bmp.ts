// Windows and OS/2 bitmaps, which sharp does not read: palettes, run lengths, bit fields, either row order.
import { InputError } from '@fewfold/core';
import { damaged } from '@fewfold/datasets';
import { checkDimensions, type Samples, unpackBits } from './samples.js';

const [PLAIN, RLE8, RLE4, BIT_FIELDS] = [0, 1, 2, 3];
/** Red, green and blue, by bits per pixel. */
const DEFAULT_MASKS: Record<number, number[]> = {
  16: [0x7c00, 0x03e0, 0x001f],
  24: [0xff0000, 0xff00, 0xff],
  32: [0xff0000, 0xff00, 0xff],
};

type Header = ReturnType<typeof readHeader>;
/** The stored number of one pixel, with rows counted in the file's order. */
type Reader = (x: number, row: number) => number;

export function decodeBmp(bytes: Buffer): Samples {
  try {
    return readPixels(bytes, readHeader(bytes));
  } catch (error) {
    throw error instanceof RangeError ? damaged('bmp', 'it is cut short') : error;
  }
}

function readHeader(bytes: Buffer) {
  const start = bytes.readUInt32LE(10);
  const size = bytes.readUInt32LE(14);
  const os2 = size === 12;
  const width = os2 ? bytes.readUInt16LE(18) : bytes.readInt32LE(18);
  const signedHeight = os2 ? bytes.readUInt16LE(20) : bytes.readInt32LE(22);
  const depth = bytes.readUInt16LE(os2 ? 24 : 28);
  const compression = os2 ? PLAIN : bytes.readUInt32LE(30);
  const height = Math.abs(signedHeight);
  if (width <= 0 || height === 0) throw damaged('bmp', `its size is ${width}x${signedHeight}`);
  checkDimensions(width, height);
  const depths = { [PLAIN]: [1, 2, 4, 8, 16, 24, 32], [RLE8]: [8], [RLE4]: [4], [BIT_FIELDS]: [16, 24, 32] };
  if (!depths[compression]?.includes(depth)) {
    throw new InputError(
      `it is a BMP file of a rare kind (${depth} bits, compression ${compression}). Save it as PNG.`,
    );
  }
  const fields = size >= 56 ? [54, 58, 62, 66] : [54, 58, 62];
  const masks =
    compression === BIT_FIELDS ? fields.map((at) => bytes.readUInt32LE(at)) : DEFAULT_MASKS[depth];
  const palette = { colours: bytes.subarray(14 + size, start), step: os2 ? 3 : 4 };
  return { start, width, height, topDown: signedHeight < 0, depth, compression, masks, palette };
}

function readPixels(bytes: Buffer, header: Header): Samples {
  const { width, height, compression, masks, palette } = header;
  const hasRuns = compression === RLE8 || compression === RLE4;
  const valueAt = hasRuns ? runReader(bytes, header) : rowReader(bytes, header);
  const channels = masks?.[3] ? 4 : 3;
  const data = new Uint8Array(width * height * channels);
  for (let y = 0, to = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const value = valueAt(x, header.topDown ? y : height - 1 - y);
      for (let c = 0; c < channels; c++) {
        data[to++] = masks
          ? (((value & masks[c]) >>> 0) * 255) / masks[c]
          : palette.colours[value * palette.step + 2 - c];
      }
    }
  }
  return { width, height, channels, data };
}

function rowReader(bytes: Buffer, { start, width, height, depth }: Header): Reader {
  const rowBytes = Math.ceil((width * depth) / 32) * 4;
  const end = start + (height - 1) * rowBytes + (width * depth) / 8;
  if (end > bytes.length) throw new RangeError();
  return depth <= 8
    ? (x, row) => unpackBits(bytes, start + row * rowBytes, x, depth)
    : (x, row) => bytes.readUIntLE(start + row * rowBytes + (x * depth) / 8, depth / 8);
}

/** Pairs of (count, value). A count of 0 escapes: end of row, end of image, a jump, or literal values. */
function runReader(bytes: Buffer, { start, width, height, depth }: Header): Reader {
  const indices = new Uint8Array(width * height);
  for (let at = start, x = 0, row = 0; row < height; ) {
    const count = bytes.readUInt8(at);
    const code = bytes.readUInt8(at + 1);
    at += 2;
    if (count > 0) {
      for (let i = 0; i < count && x < width; i++) {
        indices[row * width + x++] = unpackBits(bytes, at - 1, i % (8 / depth), depth);
      }
    } else if (code === 0) [x, row] = [0, row + 1];
    else if (code === 1) break;
    else if (code === 2) [x, row, at] = [x + bytes.readUInt8(at), row + bytes.readUInt8(at + 1), at + 2];
    else {
      for (let i = 0; i < code && x < width; i++)
        indices[row * width + x++] = unpackBits(bytes, at, i, depth);
      at += Math.ceil((code * depth) / 16) * 2;
    }
  }
  return (x, row) => indices[row * width + x];
}
