import { fingerprintOf } from '@fewfold/core';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { decodeImage } from '../decode/decode.js';
import { digest, EXPECTED, fixture } from '../decode/testing.js';
import { viewOf } from './pixels.js';
import { planPreprocess } from './plan.js';
import { resize } from './resize.js';

const photo = fixture('rgb.png');

it.each(Object.entries(EXPECTED.padded))(
  '"pad" to %s is Pillow\'s, in place of a preset\'s crop',
  async (size, expected) => {
    const plan = planPreprocess({ preset: 'dinov2', pad: size.split(' ').map(Number) });
    expect(digest((await viewOf(photo, plan)).data)).toBe(expected);
  },
);

it.each([
  [{ pad: 8, crop: 8 }, '"crop" cannot apply'],
  [{ pad: 9 }, 'Change "pad"'],
  [{ range: [5, 5] }, 'the lower value first'],
])('%j is refused', (steps, message) => {
  expect(() => planPreprocess(steps, { height: 8, width: 8 })).toThrow(message);
});

it('a plan without "pad" and "range" has the hash that the first release gave it', () => {
  expect(fingerprintOf(planPreprocess('dinov2'))).toBe(
    '7dcd6d3421564794cb08d6a17130e5548f0ee429a740d2710b7ae30732df6723',
  );
});

it('a window of a resize equals that part of the whole', async () => {
  const raster = await decodeImage(photo);
  const side = fc.integer({ min: 2, max: 60 });
  fc.assert(
    fc.property(side, side, fc.nat(), fc.nat(), (width, height, x, y) => {
      const [left, top] = [x % width, y % height];
      const window = {
        left,
        top,
        width: Math.ceil((width - left) / 2),
        height: Math.ceil((height - top) / 2),
      };
      const isInside = (i) => {
        const [column, row] = [(i % width) - left, Math.floor(i / width) - top];
        return column >= 0 && column < window.width && row >= 0 && row < window.height;
      };
      const whole = resize(raster, width, height, 'bicubic').data;
      expect(resize(raster, width, height, 'bicubic', window).data).toEqual(
        whole.filter((_, i) => isInside(Math.floor(i / 3))),
      );
    }),
  );
});

it('a small crop of a huge resize takes little memory', async () => {
  const before = process.memoryUsage().rss;
  await viewOf(photo, planPreprocess({ resize: 10_000, crop: 32 }));
  expect(process.memoryUsage().rss - before).toBeLessThan(100e6);
});
