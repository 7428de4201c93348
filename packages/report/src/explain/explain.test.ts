import { createRandom, type PreprocessSteps, silentReporter } from '@fewfold/core';
import type { Raster } from '@fewfold/datasets';
import { loadPixels, planPreprocess } from '@fewfold/vision';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { attention } from './attention.js';
import { drawFigure } from './figure.js';
import { lime, ridge } from './lime.js';
import { felzenszwalb, superpixels } from './superpixels.js';
import { workingImage } from './working-image.js';

function grey(width: number, height: number, level: (x: number, y: number) => number): Raster {
  const data = Uint8Array.from({ length: width * height }, (_, i) => level(i % width, Math.floor(i / width)));
  return { width, height, channels: 1, data };
}

describe('felzenszwalb', () => {
  it('keeps a steep ramp whole, and parts it from a flat area across a small step', () => {
    const image = grey(8, 4, (x) => (x < 4 ? 100 : 110 + 10 * (x - 4) + (x > 4 ? 1 : 0)));
    const { labels } = felzenszwalb(image, 50, 1);
    expect([...labels.subarray(0, 8)]).toEqual([0, 0, 0, 0, 1, 1, 1, 1]);
  });

  it('does not join the end of a row to the start of the next', () => {
    expect(
      felzenszwalb(
        grey(3, 3, (x) => (x === 1 ? 255 : 0)),
        1,
        1,
      ).count,
    ).toBe(3);
  });

  it('leaves no region below the least size', () => {
    fc.assert(
      fc.property(
        fc.uint8Array({ minLength: 60, maxLength: 60 }),
        fc.integer({ min: 1, max: 20 }),
        (data, least) => {
          const { labels, count } = felzenszwalb({ width: 10, height: 6, channels: 1, data }, 50, least);
          for (let region = 0; region < count; region++)
            expect(labels.filter((label) => label === region).length).toBeGreaterThanOrEqual(least);
        },
      ),
    );
  });
});

it('a lone stroke is cut into several superpixels', () => {
  const { labels } = superpixels(grey(28, 28, (_, y) => (y === 10 ? 0 : 255)));
  expect(new Set(labels.subarray(280, 308)).size).toBe(4);
});

it("ridge gives scikit-learn's coefficients and R²", async () => {
  const inputs = ['111', '011', '100', '001', '110', '010'].map((row) => [...row].map(Number));
  expect(await ridge(inputs, [3, 1.5, 2, -1, 4, 0.5], [1, 0.8, 0.3, 0.4, 0.9, 0.5])).toEqual({
    weights: [1.22919008, 0.73852537, -0.28269513].map((weight) => expect.closeTo(weight, 7)),
    fit: expect.closeTo(0.68121586, 7),
  });
});

it('an image of one pixel gets weights of 0 and a picture', async () => {
  const image = grey(1, 1, () => 9);
  const variantScorer = {
    score: async (variants: readonly Raster[]) => variants.map(({ data }) => data[0]),
    progress: (total: number) => silentReporter.progress('', total),
  };
  const maps = {
    attention: await attention(image, variantScorer),
    lime: await lime(image, variantScorer, 20, createRandom(0, '')),
  };
  for (const method of ['attention', 'lime'] as const) {
    expect(maps[method].weights.flat()).toEqual([0]);
    const columns = [{ scorer: 's', score: 9, images: [image], maps: [maps[method]] }];
    const svg = await drawFigure({ method, originals: [{ name: 'dot', image }], columns }, 'svg');
    expect(String(svg).match(/<image /g)).toHaveLength(2);
  }
});

describe('workingImage', () => {
  const photo = grey(803, 601, (x, y) => 128 + 60 * Math.sin(x / 40) + 60 * Math.cos(y / 30));

  it.each<[PreprocessSteps, number, number]>([
    [{ resize: [32, 32] }, 256, 0.01],
    [{ resize: 300, crop: 280 }, 300, 0.01],
    [{ preCrop: 100, resize: [32, 32] }, 101, 0],
    [{ crop: [98, 64] }, 101, 0],
  ])('is small, and looks the same to a model with %o', async (steps, height, tolerance) => {
    const plan = planPreprocess({ ...steps, color: 'gray' });
    const small = workingImage(photo, [plan]);
    expect(small.height).toBe(height);
    const [before, after] = await Promise.all(
      [photo, small].map((raster) => loadPixels({ kind: 'raster', name: '', raster }, plan)),
    );
    expect(before.every((value, i) => Math.abs(value - after[i]) <= tolerance)).toBe(true);
  });
});
