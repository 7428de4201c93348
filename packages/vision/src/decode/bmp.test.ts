// The kinds of BMP that Pillow does not write. decode.test.ts has the others.
import { expect, it } from 'vitest';
import { decodeBmp } from './bmp.js';

/** Colour `i` is (i, 0, 0). */
const REDS = Array.from({ length: 16 }, (_, i) => [0, 0, i, 0]).flat();

const words = (...values: number[]) => [...new Uint8Array(Int32Array.from(values).buffer)];

function bmp(header: number[], table: number[], pixels: number[]): Buffer {
  const start = 14 + header.length + table.length;
  return Buffer.from([0x42, 0x4d, ...words(start + pixels.length, 0, start), ...header, ...table, ...pixels]);
}

function info(
  width: number,
  height: number,
  depth: number,
  compression: number,
  masks: number[] = [],
): number[] {
  return words(40 + 4 * masks.length, width, height, 1 | (depth << 16), compression, 0, 0, 0, 0, 0, ...masks);
}

const pixelsOf = (bytes: Buffer) => [...decodeBmp(bytes).data];
const redsOf = (bytes: Buffer) => pixelsOf(bytes).filter((_, i) => i % 3 === 0);

it('reads rows bottom-up, or top-down where the height is negative', () => {
  const rows = [0x12, 0x30, 0, 0, 0x45, 0x60, 0, 0];
  expect(redsOf(bmp(info(3, 2, 4, 0), REDS, rows))).toEqual([4, 5, 6, 1, 2, 3]);
  expect(redsOf(bmp(info(3, -2, 4, 0), REDS, rows))).toEqual([1, 2, 3, 4, 5, 6]);
});

it('reads runs, literals and jumps', () => {
  const rle8 = [2, 7, 0, 3, 1, 2, 3, 0, 0, 0, 0, 2, 3, 0, 2, 9, 0, 1];
  expect(redsOf(bmp(info(5, 2, 8, 1), REDS, rle8))).toEqual([0, 0, 0, 9, 9, 7, 7, 1, 2, 3]);
  const rle4 = [3, 0x12, 0, 3, 0x45, 0x60, 0, 1];
  expect(redsOf(bmp(info(6, 1, 4, 2), REDS, rle4))).toEqual([1, 2, 1, 4, 5, 6]);
});

it('widens bit fields to 8 bits, and keeps an alpha field', () => {
  expect(pixelsOf(bmp(info(1, 1, 16, 0), [], words(0b11111_10000_00001)))).toEqual([255, 131, 8]);
  const masks565 = words(0xf800, 0x07e0, 0x001f);
  expect(pixelsOf(bmp(info(1, 1, 16, 3), masks565, words(0b11111_100000_00001)))).toEqual([255, 129, 8]);
  const header = info(1, 1, 32, 3, [0xff0000, 0xff00, 0xff, 0xff000000]);
  expect(pixelsOf(bmp(header, [], [1, 2, 3, 200]))).toEqual([3, 2, 1, 200]);
});

it("reads OS/2's short header and three-byte palette", () => {
  const header = words(12, 2 | (1 << 16), 1 | (1 << 16));
  expect(pixelsOf(bmp(header, [1, 2, 3, 4, 5, 6], [0x80, 0, 0, 0]))).toEqual([6, 5, 4, 3, 2, 1]);
});

it('says what to do with a BMP that wraps a JPEG', () => {
  expect(() => decodeBmp(bmp(info(1, 1, 0, 4), [], []))).toThrow('Save it as PNG');
});
