import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { sha256 } from '@fewfold/core';
import { expect, it } from 'vitest';
import { decodeImage } from '../../../vision/src/decode/decode.js';
import { fixtureBytes } from '../../../vision/src/decode/testing.js';
import { open, writeFolder, writeZip } from '../testing.js';
import {
  digestOf,
  imageFromBytes,
  imageFromFile,
  imageFromRaster,
  imageFromSource,
  sourceOf,
} from './image-ref.js';
import { BadImageError, digestSource, readSource } from './image-source.js';

it('a reference shows its id and nothing else', () => {
  const ref = imageFromFile('owl/1.png');
  expect(JSON.stringify(ref)).toBe(`{"id":${ref.id}}`);
  expect(inspect(ref, { showHidden: true, getters: true })).not.toContain('owl');
  expect(() => sourceOf({ ...ref })).toThrow('is not an image reference');
});

it('each of the 53 bits of an id is unrelated to the neighbour in a listing', () => {
  const count = 4000;
  const entry = {
    kind: 'zip',
    name: '',
    path: '/a.zip',
    size: 0,
    compressedSize: 0,
    method: 0,
    crc: 0,
  } as const;
  for (const refOf of [
    (i: number) => imageFromFile(`/owl/${i}`),
    (i: number) => imageFromSource({ ...entry, offset: i * 1024 }),
  ]) {
    const ids = Array.from({ length: count + 1 }, (_, i) => BigInt(refOf(i).id));
    for (let bit = 0n; bit < 53n; bit++) {
      const flips = ids.slice(1).filter((id, i) => ((id ^ ids[i]) >> bit) & 1n).length;
      expect(Math.abs(flips / count - 0.5)).toBeLessThan(0.04); // five standard deviations
    }
  }
});

it('the same content has the same digest and pixels in a file, a zip or memory, also after a trip to a worker', async () => {
  const png = fixtureBytes('rgb.png');
  const { dataset } = await open(writeZip({ 'a/1.png': png }));
  const refs = [
    imageFromBytes(png),
    imageFromFile(join(writeFolder({ 1: png }), '1')),
    dataset.image('a/1.png'),
  ];
  const pixels = await decodeImage(sourceOf(refs[0]));
  for (const ref of refs) {
    expect(digestOf(ref)).toBe(sha256(png));
    expect(await decodeImage(structuredClone(sourceOf(ref)))).toEqual(pixels);
  }
  expect(digestSource({ ...sourceOf(refs[0]), rotation: 90 })).not.toBe(sha256(png));
});

it('rasters are told apart by content and shape, and checked', () => {
  const idOf = (width: number, height: number) =>
    imageFromRaster({ width, height, channels: 1, data: new Uint8Array(6) }).id;
  expect(idOf(2, 3)).toBe(idOf(2, 3));
  expect(idOf(2, 3)).not.toBe(idOf(3, 2));
  expect(() => idOf(2, 2)).toThrow('has 6 bytes for 2x2 pixels');
});

it.each([
  ['gone.png', 'there is no such file'],
  ['folder', 'it is not a regular file'],
  ['huge.png', 'it holds 1024 MiB, and the limit is 512 MiB'],
])('%s is a bad image', (name, reason) => {
  const root = writeFolder({ 'folder/a': '', 'huge.png': '' });
  truncateSync(join(root, 'huge.png'), 2 ** 30); // sparse, so it takes no room
  const read = () => readSource(sourceOf(imageFromFile(join(root, name))));
  expect(read).toThrow(BadImageError);
  expect(read).toThrow(`${name}": ${reason}`);
});
