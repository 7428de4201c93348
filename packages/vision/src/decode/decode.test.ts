import { crc32 } from 'node:zlib';
import { BadImageError } from '@fewfold/datasets';
import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { decodeImage } from './decode.js';
import { encodePng } from './encode-png.js';
import { flatten } from './samples.js';
import { openWithSharp } from './sharp.js';
import { digest, EXPECTED, fixture, fixtureBytes, inMemory, rgbOf } from './testing.js';

const decode = (bytes: Uint8Array) => decodeImage(inMemory(bytes));

describe.each(Object.entries(EXPECTED.decoded))('%s', (name, expected) => {
  it("gives Pillow's pixels, upright and on white unless told otherwise", async () => {
    const read = async (options = {}) => digest(rgbOf(await decodeImage(fixture(name), options)));
    expect({
      pillow: await read({ orient: false, background: 'none' }),
      white: await read(),
      black: await read({ background: 'black' }),
    }).toEqual(expected);
  });

  it('is refused by name when it is cut short', async () => {
    const bytes = fixtureBytes(name);
    const failure = decodeImage(inMemory(bytes.subarray(0, bytes.length * 0.4), name));
    await expect(failure).rejects.toThrow(BadImageError);
    await expect(failure).rejects.toThrow(`cannot read image "${name}": it is a damaged`);
  });
});

it.each([
  'icc.jpg',
  'rgb.jpg',
  'gray.jpg',
  'progressive.jpg',
  '422.jpg',
  'icc.png',
  'gray-alpha.png',
  'palette-alpha.png',
  '1-bit.png',
] as const)("a large file like %s, which sharp decodes, gets Pillow's pixels too", async (name) => {
  const { samples } = await openWithSharp(fixtureBytes(name), name.endsWith('png') ? 'png' : 'jpeg', true);
  expect(digest(rgbOf(flatten(await samples(), 'white')))).toBe(EXPECTED.decoded[name].white);
});

it.each([90, 180, 270] as const)("a rotation of %i degrees is Pillow's", async (rotation) => {
  const { width, data } = await decodeImage({ ...fixture('rgb.png'), rotation });
  expect([width, digest(data)]).toEqual([rotation === 180 ? 37 : 29, EXPECTED.rotated[rotation]]);
});

it.each(['rgb.png', 'gray.png'])('the pixels of %s survive encodePng', async (name) => {
  const raster = await decodeImage(fixture(name));
  expect(await decode(await encodePng(raster))).toEqual(raster);
});

describe('a file that cannot be decoded', () => {
  it.each([
    ['', 'the file is empty'],
    ['<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8"/>', 'it is not a JPEG, PNG'],
    ['BMW photos, taken in the spring of last year', 'it is not a JPEG, PNG'],
    ['version https://git-lfs.github.com/spec/v1\n', 'git lfs pull'],
    ['\0\0\0\x18ftypheic\0\0\0\0mif1heic', 'it is a damaged HEIC file'],
  ])('is told apart by its content: %j', async (content, reason) => {
    await expect(decode(Buffer.from(content))).rejects.toThrow(reason);
  });

  it('is refused from its header when it has too many pixels', async () => {
    const [png, jpeg, bmp] = ['rgb.png', 'rgb.jpg', 'rgb.bmp'].map(fixtureBytes);
    for (const side of [0, 1]) {
      png.writeUInt32BE(20_000, 16 + 4 * side);
      jpeg.writeUInt16BE(20_000, jpeg.indexOf('ffc0', 0, 'hex') + 5 + 2 * side);
      bmp.writeUInt32LE(20_000, 18 + 4 * side);
    }
    png.writeUInt32BE(crc32(png.subarray(12, 29)), 29);
    for (const bytes of [png, jpeg, bmp]) {
      await expect(decode(bytes)).rejects.toThrow(
        'it has 20000x20000 pixels, and the limit is 250 megapixels',
      );
    }
  });

  it('is refused when only its last bytes are missing, which libjpeg would fill with grey', async () => {
    await expect(decode(fixtureBytes('rgb.jpg').subarray(0, -40))).rejects.toThrow('damaged JPEG');
  });

  it('raises BadImageError or nothing whichever byte is damaged, prints nothing, and harms no later image', async () => {
    const printed = vi.spyOn(console, 'error');
    const names = fc.constantFrom('rgb.jpg', 'progressive.jpg', 'palette.png', 'palette.bmp', 'rgb.bmp');
    const property = fc.asyncProperty(
      names,
      fc.nat(700),
      fc.integer({ min: 1, max: 255 }),
      async (name, at, flip) => {
        const bytes = fixtureBytes(name);
        bytes[at] ^= flip;
        await decode(bytes).catch((error) => expect(error).toBeInstanceOf(BadImageError));
        expect(digest((await decodeImage(fixture(name))).data)).toBe(EXPECTED.decoded[name].white);
      },
    );
    await fc.assert(property, { numRuns: 200 });
    expect(printed).not.toHaveBeenCalled();
  });
});
