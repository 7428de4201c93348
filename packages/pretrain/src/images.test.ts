import { silentReporter } from '@fewfold/core';
import { imageFromFile, imageFromRaster, sourceOf } from '@fewfold/datasets';
import { loadPixels, planPreprocess } from '@fewfold/vision';
import { describe, expect, it } from 'vitest';
import { render } from './augment.js';
import { geometryOf, loadImages, normalisationOf, withoutIdleColour } from './images.js';
import { largestDifference, patterns } from './testing.js';

const options = { threads: 1, reporter: silentReporter };
const colour = { size: 20, channels: 3 };

describe('the images of a training', () => {
  it.each([1, 3] as const)('with %i channels equal those that the written entry gives', async (channels) => {
    const data = new Uint8Array(50 * 30 * channels).map((_, i) => (i * i) % 251);
    const oblong = imageFromRaster({ width: 50, height: 30, channels, data });
    const set = withoutIdleColour(
      await loadImages('train', [{ name: 'a', images: [oblong] }], colour, options),
    );
    expect(set.channels).toBe(channels);
    const normalisation = normalisationOf(set);
    const trained = render(set.pixels, { ...set, ...normalisation });
    const planes = await loadPixels(
      sourceOf(oblong),
      planPreprocess({ ...geometryOf(set), ...normalisation }),
    );
    const served = planes.map((_, i) => planes[(i % channels) * 400 + Math.floor(i / channels)]);
    expect(largestDifference(trained, served)).toBeLessThan(1e-5);
  });

  it('keep their colour when only one has any', async () => {
    const split = [...patterns('grey', 2, 2), ...patterns('colour', 1, 1, 3)];
    expect(withoutIdleColour(await loadImages('train', split, colour, options)).channels).toBe(3);
  });

  it('are normalised by channel, and never by a deviation of 0', () => {
    const set = {
      size: 1,
      channels: 2,
      classes: 1,
      labels: [0, 0],
      pixels: [Uint8Array.of(0, 51), Uint8Array.of(255, 51)],
    };
    expect(normalisationOf(set)).toEqual({ mean: [0.5, 0.2], std: [0.5, 0.0039] });
  });

  it('are refused past half of the memory before any is read', async () => {
    const split = [{ name: 'a', images: Array(1000).fill(imageFromFile('missing.png')) }];
    await expect(loadImages('train', split, { size: 2 ** 16, channels: 3 }, options)).rejects.toThrow(
      /take 12000.0 GiB.*Lower --size/,
    );
  });
});
