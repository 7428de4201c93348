import { crc32, deflateSync } from 'node:zlib';
import { createRandom } from '@fewfold/core';
import fc from 'fast-check';
import sharp from 'sharp';
import { expect, it } from 'vitest';
import { flatten, type Samples } from './samples.js';
import { openWithSharp } from './sharp.js';
import { decodeSmallJpeg } from './small-jpeg.js';
import { decodeSmallPng } from './small-png.js';
import { rgbOf } from './testing.js';

const decodeWithSharp = async (bytes, format) => (await openWithSharp(bytes, format, true)).samples();
const side = fc.integer({ min: 1, max: 24 });
const noise = fc.nat().map((seed) => {
  const random = createRandom(seed, 'noise');
  return new Uint8Array(2400).map(() => random.int(256));
});
/** Colour type, bits per sample, samples per pixel. */
const pngMode = fc.constantFrom(
  ...[1, 2, 4, 8].flatMap((depth) => [0, 3].map((type) => [type, depth, 1])),
  [2, 8, 3],
  [4, 8, 2],
  [6, 8, 4],
);

function chunk(type: string, content: Uint8Array): Buffer {
  const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(type), content, Buffer.alloc(4)]);
  bytes.writeUInt32BE(content.length);
  bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4);
  return bytes;
}

function expectSamePixels(fast: Samples | undefined, slow: Samples): void {
  if (!fast) throw new Error('the fast path declined an ordinary file');
  expect([fast.width, fast.height]).toEqual([slow.width, slow.height]);
  for (const background of ['white', 'none'] as const) {
    expect(Buffer.compare(rgbOf(flatten(fast, background)), rgbOf(flatten(slow, background)))).toBe(0);
  }
}

it("small PNGs of every colour type, depth and row filter get sharp's pixels", async () => {
  const property = fc.asyncProperty(
    side,
    side,
    pngMode,
    noise,
    async (width, height, [type, depth, samples], bytes) => {
      // Any bytes are valid rows, as long as each row starts with a filter's number.
      const stride = 1 + Math.ceil((width * samples * depth) / 8);
      const rows = deflateSync(
        bytes.slice(0, stride * height).map((byte, i) => (i % stride ? byte : byte % 5)),
      );
      const palette = [chunk('PLTE', bytes.slice(0, 3 << depth)), chunk('tRNS', bytes.slice(0, depth))];
      const png = Buffer.concat([
        Buffer.from('89504e470d0a1a0a', 'hex'),
        chunk('IHDR', Uint8Array.of(0, 0, 0, width, 0, 0, 0, height, depth, type, 0, 0, 0)),
        ...(type === 3 ? palette : []),
        chunk('IDAT', rows.subarray(0, 5)),
        chunk('IDAT', rows.subarray(5)),
        chunk('IEND', new Uint8Array()),
      ]);
      expectSamePixels(decodeSmallPng(png), await decodeWithSharp(png, 'png'));
    },
  );
  await fc.assert(property, { numRuns: 150 });
});

it("small JPEGs get sharp's pixels", async () => {
  const options = fc.record({
    quality: fc.integer({ min: 20, max: 100 }),
    progressive: fc.boolean(),
    chromaSubsampling: fc.constantFrom('4:2:0', '4:4:4'),
  });
  const property = fc.asyncProperty(side, side, noise, options, async (width, height, bytes, settings) => {
    const raw = { width, height, channels: 3 } as const;
    const jpeg = await sharp(bytes.slice(0, width * height * 3), { raw })
      .jpeg(settings)
      .toBuffer();
    expectSamePixels(await decodeSmallJpeg(jpeg), await decodeWithSharp(jpeg, 'jpeg'));
  });
  await fc.assert(property, { numRuns: 100 });
});
