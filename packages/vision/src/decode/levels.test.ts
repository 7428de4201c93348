import { sha256 } from '@fewfold/core';
import { digestSource, imageFromSource, readSource } from '@fewfold/datasets';
import { describe, expect, it } from 'vitest';
import { Decoder, decodeImage } from './decode.js';
import { watchRange } from './range-watch.js';
import { deepFixture, digest, EXPECTED, fixture, fixtureBytes, inMemory } from './testing.js';

const bytesOf = async (source, options?) => [...(await decodeImage(source, options)).data];
const text = (content) => inMemory(Buffer.from(content, 'latin1'));

it.each([
  ['12-bit.tif', undefined, [0, 4, 8, 15]],
  ['12-bit.tif', [0, 4000], [0, 64, 128, 255]],
  ['12-bit.tif', [1000, 2000], [0, 0, 255, 255]],
  ['signed.tif', [-1000, 3000], [0, 64, 128, 255]],
  ['32-bit.tif', [0, 4000], [0, 64, 128, 255]],
  ['unit.tif', undefined, [0, 64, 128, 255]],
  ['unit-rgb.tif', undefined, [0, 64, 128, 255, 191, 0]],
  ['float-levels.tif', undefined, [0, 60, 121, 242]],
  ['depth.tif', [0, 10], [0, 64, 128, 255]],
])('%s with the range %j', async (name, range, expected) => {
  expect(await bytesOf(deepFixture(name), { range })).toEqual(expected);
});

it('"range" leaves 8-bit images alone, and keeps two decodes of one image apart', async () => {
  const range = [0, 4095] as const;
  expect(await bytesOf(fixture('rgb.tif'), { range })).toEqual(await bytesOf(fixture('rgb.tif')));
  expect(await bytesOf(text('P2 1 1 255 77'), { range })).toEqual([77]);
  const decoder = new Decoder(deepFixture('12-bit.tif'));
  expect(await decoder.full({ range })).not.toEqual(await decoder.full({}));
  expect(await decoder.full({ range })).toBe(await decoder.full({ range }));
});

it.each([
  ['float64.tif', 'Save it as float32'],
  ['bands.tif', 'it has 5 bands'],
])('%s is refused with its cause', async (name, message) => {
  await expect(decodeImage(deepFixture(name))).rejects.toThrow(message);
});

it('only float TIFFs lose the digest under which the first release cached them', () => {
  const keeps = (name) => digestSource(deepFixture(name)) === sha256(readSource(deepFixture(name)));
  expect(['12-bit.tif', 'signed.tif', 'unit.tif', 'unit-rgb.tif', 'depth.tif'].map(keeps)).toEqual([
    true,
    true,
    false,
    false,
    false,
  ]);
});

describe('the watch on ranges', () => {
  const photos = Array.from({ length: 100 }, () => fixture('rgb.png'));
  const warningsOn = async (sources, range?) => {
    const warnings = [];
    const watch = watchRange({ range }, (message) => warnings.push(message));
    for (const _ of [1, 2]) await watch(sources.map(imageFromSource));
    return warnings;
  };

  it.each([
    ['12-bit.tif', /from 0 to 4000.*"range": \[0, 4095\]/],
    ['signed.tif', /"range": \[-1000, 3000\]/],
    ['32-bit.tif', /from 0 to 4000/],
    ['depth.tif', /"range": \[2.5, 10\]/],
  ])('finds %s among photos, and warns once', async (name, message) => {
    const sources = photos.toSpliced(51, 0, deepFixture(name));
    expect(await warningsOn(sources)).toEqual([expect.stringMatching(message)]);
    expect(await warningsOn(sources, [0, 1])).toEqual([]);
  });

  it('is silent on images that fill their format, and warns of a range with no effect', async () => {
    expect(await warningsOn([...photos, fixture('16-bit.tif'), deepFixture('unit.tif'), text('')])).toEqual(
      [],
    );
    expect(await warningsOn(photos, [0, 100])).toEqual([expect.stringContaining('no effect')]);
  });
});

it.each([
  ['P1\n3 1\n010', [255, 0, 255]],
  ['P4 3 2\n\x40\xa0', [255, 0, 255, 0, 255, 0]],
  ['P2\n# by hand\n2 1\n15\n5 # dark\n15', [85, 255]],
  ['P5\n2 1\n255\n\n ', [10, 32]],
  ['P5 2 1 4095\n\x08\x00\x0f\xff', [128, 255]],
  ['P3 1 1 255 1 2 3', [1, 2, 3]],
  ['P6 1 1 255\n\x01\x02\x03', [1, 2, 3]],
])('reads Netpbm, and refuses it when it is cut short: %j', async (content, expected) => {
  expect(await bytesOf(text(content))).toEqual(expected);
  await expect(decodeImage(text(content.slice(0, -2)))).rejects.toThrow('damaged');
});

it('reads HEIC upright, as pillow-heif does, and refuses it when it is cut short', async () => {
  const { width, height, data } = await decodeImage(fixture('turned.heic'));
  expect([width, height, digest(data)]).toEqual([29, 37, EXPECTED.heic]);
  await expect(decodeImage(inMemory(fixtureBytes('turned.heic').subarray(0, -900)))).rejects.toThrow(
    'damaged HEIC',
  );
});
