import { crc32 } from 'node:zlib';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { open, writeZip, zipOf } from '../testing.js';

const FILES = { 'a/1.png': 'one'.repeat(9) };
const directoryOf = (zip: Buffer) => zip.indexOf('PK\x01\x02');

/** Little-endian fields, as [bytes, value]. */
function fields(...values: [number, number][]): Buffer {
  return Buffer.concat(
    values.map(([size, value]) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer, 0, size)),
  );
}

it('reads zip64, where sizes and offsets are in other records', async () => {
  const plain = zipOf({ 'a/1.png': 'one' }, 0);
  const start = directoryOf(plain);
  const entry = Buffer.from(plain.subarray(start, -22));
  entry.fill(0xff, 20, 28).fill(0xff, 42, 46).writeUInt16LE(28, 30);
  const directory = Buffer.concat([entry, fields([2, 1], [2, 24], [8, 3], [8, 3], [8, 0])]);
  const zip = Buffer.concat([
    plain.subarray(0, start),
    directory,
    fields(
      [4, 0x06064b50],
      [8, 44],
      [4, 0x2d002d],
      [8, 0],
      [8, 1],
      [8, 1],
      [8, directory.length],
      [8, start],
    ),
    fields([4, 0x07064b50], [4, 0], [8, start + directory.length], [4, 1]),
    plain.subarray(-22).fill(0xff, 8, 20),
  ]);
  for (const front of ['', 'a self-extractor']) {
    const { contents } = await open(writeZip(Buffer.concat([Buffer.from(front), zip])));
    expect(contents).toEqual({ unsplit: ['a: one'] });
  }
});

it('reads backslashes, long names and code page 437', async () => {
  const long = 'l'.repeat(300);
  const zip = zipOf({ 'caf?\\1.png': 'x', [`${long}/1.png`]: 'y' });
  zip[zip.lastIndexOf('caf?') + 3] = 0x82;
  const { contents, warnings } = await open(writeZip(zip));
  expect(contents).toEqual({ unsplit: ['café: x', `${long}: y`] });
  expect(warnings).toEqual([expect.stringContaining('may be garbled: café')]);
});

it('reads a zip with bytes in front of it', async () => {
  const zip = Buffer.concat([Buffer.from('#!/bin/sh\n'.repeat(50)), zipOf(FILES)]);
  expect((await open(writeZip(zip))).contents).toEqual({ unsplit: [`a: ${FILES['a/1.png']}`] });
});

it.each<[string, (zip: Buffer, entry: number) => unknown, string]>([
  [
    'is past the size limit',
    (zip, entry) => zip.writeUInt32LE(2 ** 30, entry + 24),
    'it holds 1024 MiB, and the limit is 512 MiB',
  ],
  [
    'understates its size',
    (zip, entry) => zip.writeUInt32LE(5, entry + 24),
    'its entry in the zip is damaged',
  ],
  [
    'fails its checksum',
    (zip, entry) => zip.writeUInt32LE(crc32('two'), entry + 16),
    'its entry in the zip is damaged',
  ],
  ['is compressed by bzip2', (zip, entry) => zip.writeUInt16LE(12, entry + 10), 'method 12'],
  ['is encrypted', (zip) => zip.writeUInt16LE(1, 6), 'it is encrypted'],
])('names an entry that %s', async (_, spoil, reason) => {
  const zip = zipOf(FILES);
  spoil(zip, directoryOf(zip));
  const message = expect.stringMatching(`^cannot read image "a/1.png" in .*data.zip: .*${reason}`);
  await expect(open(writeZip(zip))).rejects.toMatchObject({ name: 'BadImageError', message });
});

it('says that half a download is cut short', async () => {
  await expect(open(writeZip(zipOf(FILES).subarray(0, 60)))).rejects.toThrow('is cut short');
});

it('gives the right content or a plain message, whichever byte is damaged', async () => {
  const property = fc.asyncProperty(
    fc.nat(zipOf(FILES).length - 1),
    fc.integer({ min: 1, max: 255 }),
    async (at, flip) => {
      const zip = zipOf(FILES);
      zip[at] ^= flip;
      await open(writeZip(zip)).then(
        ({ contents }) => expect(contents.unsplit[0]).toContain(FILES['a/1.png']),
        (error) => expect(error.name).toMatch(/InputError|BadImageError/),
      );
    },
  );
  await fc.assert(property, { numRuns: 150 });
});
