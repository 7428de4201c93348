import { fingerprintOf } from '@fewfold/core';
import { BadImageError } from '@fewfold/datasets';
import fc from 'fast-check';
import sharp from 'sharp';
import { expect, it } from 'vitest';
import { decodeImage } from '../decode/decode.js';
import { digest, fixture, inMemory } from '../decode/testing.js';
import { loadImages } from '../encoder/embed-batch.js';
import { partOfJpeg } from './large-jpeg.js';
import { loadPixels, scaled, shaped, viewOf } from './pixels.js';
import { containedSize, planPreprocess, resizedSize } from './plan.js';
import { resize } from './resize.js';

const { data, ...raw } = resize(await decodeImage(fixture('rgb.png')), 803, 597, 'bicubic');
const photo = () => sharp(data, { raw });
const jpeg = async (image) => inMemory(await image.jpeg({ quality: 95 }).toBuffer());
const plansOf = (steps) => ['full', 'reduced'].map((decode) => planPreprocess({ ...steps, decode }));

/** The mean difference in levels between the two decodes. */
async function distance(source, steps) {
  const [full, reduced] = await Promise.all(plansOf(steps).map((plan) => viewOf(source, plan)));
  return full.data.reduce((sum, level, i) => sum + Math.abs(level - reduced.data[i]), 0) / full.data.length;
}

async function expectClose(source, steps) {
  const found = await distance(source, steps);
  expect(found, JSON.stringify(steps)).toBeGreaterThan(0);
  expect(found, JSON.stringify(steps)).toBeLessThan(4);
}

it.each([1, 2, 3, 4, 5, 6, 7, 8])(
  'comes close to the full decode at EXIF orientation %i',
  async (orientation) => {
    const source = await jpeg(photo().withMetadata({ orientation }));
    await expectClose(source, { resize: 128, crop: 112, filter: 'bicubic' });
    await expectClose(source, { resize: [100, 150], orient: false });
    await expectClose(source, { pad: [120, 160], color: 'gray' });
    await expectClose({ ...source, rotation: 90 }, { resize: [100, 150], filter: 'lanczos' });
  },
);

it('reduces a grey JPEG', async () => {
  await expectClose(await jpeg(photo().toColourspace('b-w')), { resize: [100, 150] });
});

it('leaves small JPEGs, CMYK and other formats as they are', async () => {
  expect(await distance(await jpeg(photo()), { resize: 200, crop: 200 })).toBe(0);
  expect(await distance(await jpeg(photo().toColourspace('cmyk')), { resize: [32, 32] })).toBe(0);
  expect(await distance(inMemory(await photo().png().toBuffer()), { resize: [32, 32] })).toBe(0);
});

it('gives each plan its own pixels, whatever other plans share the image', async () => {
  const source = await jpeg(photo());
  const plans = [...plansOf({ resize: [32, 32] }).reverse(), ...plansOf({ resize: [64, 64] })];
  const together = await loadImages(
    [source],
    plans.map((plan) => ({ feed: { plan, channelsLast: false }, view: 'plain' })),
  );
  const alone = await Promise.all(plans.map((plan) => loadPixels(source, plan)));
  expect(together.flat().map(digest)).toEqual(alone.map(digest));
  expect(new Set(alone.map(digest)).size).toBe(4);
});

it('does not resize twice', () => {
  const side = fc.integer({ min: 1, max: 5000 });
  fc.assert(
    fc.property(fc.tuple(side, side), fc.tuple(side, side), (size, to) => {
      for (const step of [(from) => containedSize(from, to), (from) => resizedSize(from, to[0])])
        expect(step(step(size))).toEqual(step(size));
    }),
  );
});

it('enters the hash of a plan only when it is asked for', () => {
  const [full, reduced] = plansOf({ preset: 'dinov2' }).map((plan) => fingerprintOf(plan));
  expect(full).toBe(fingerprintOf(planPreprocess('dinov2')));
  expect(reduced).not.toBe(full);
});

it.each([{ preset: 'knagg-miniimagenet' }, { crop: 8 }])('is refused with %j, which cuts first', (steps) => {
  expect(() => plansOf(steps)).toThrow('"decode": "reduced" cannot apply');
});

it.each([1, 2, 3, 4, 5, 6, 7, 8])(
  'refuses a JPEG that lacks only rows outside the crop, at orientation %i',
  async (orientation) => {
    const { bytes } = await jpeg(photo().withMetadata({ orientation }));
    const cut = inMemory(bytes.subarray(0, 0.95 * bytes.length));
    for (const plan of plansOf({ resize: 64, crop: 16 }))
      await expect(loadPixels(cut, plan)).rejects.toThrow(BadImageError);
  },
);

it('a part of a JPEG gives the very pixels of the whole', async () => {
  const side = fc.integer({ min: 1, max: 300 });
  const size = fc.oneof(side, fc.tuple(side, side));
  const steps = fc.record({
    resize: size,
    crop: size,
    filter: fc.constantFrom('nearest', 'bilinear', 'bicubic', 'lanczos'),
    color: fc.constantFrom('rgb', 'gray'),
    orient: fc.boolean(),
  });
  const orientations = [1, 2, 3, 4, 5, 6, 7, 8].map((orientation) => photo().withMetadata({ orientation }));
  const others = [
    photo().toColourspace('cmyk'),
    photo().toColourspace('b-w'),
    photo().resize(20, 2400, { fit: 'fill' }).withMetadata(),
  ];
  const sources = await Promise.all([...orientations, ...others].map(jpeg));
  const speck = planPreprocess({ resize: [2400, 2400], crop: 1, filter: 'nearest' });
  for (const source of sources) {
    expect((await partOfJpeg(source.bytes, source, speck)).width).toBe(1);
    const property = fc.asyncProperty(steps, async (each) => {
      const plan = planPreprocess(each);
      const whole = scaled(shaped(await decodeImage(source, plan), source, plan), plan);
      expect(digest(await loadPixels(source, plan))).toBe(digest(whole));
    });
    await fc.assert(property, { numRuns: 6 });
  }
});
