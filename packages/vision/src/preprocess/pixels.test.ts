import type { PreprocessSteps } from '@fewfold/core';
import { BadImageError, type ImageSource } from '@fewfold/datasets';
import { describe, expect, it } from 'vitest';
import type { Raster } from '../decode/raster.js';
import { digest, EXPECTED, fixture } from '../decode/testing.js';
import { loadPixels, viewOf } from './pixels.js';
import { type ImageInput, planPreprocess } from './plan.js';
import { PRESETS } from './presets.js';

const photo = fixture('rgb.png');

function row(channels: Raster['channels'], ...values: number[]): ImageSource {
  const raster = { width: values.length / channels, height: 1, channels, data: Uint8Array.from(values) };
  return { kind: 'raster', name: 'row', raster };
}

async function pixels(
  source: ImageSource,
  steps: PreprocessSteps,
  input: ImageInput = {},
): Promise<number[]> {
  return [...(await loadPixels(source, planPreprocess(steps, { height: 1, width: 2, ...input })))];
}

describe('loadPixels', () => {
  // This also pins each preset, and the name of each.
  it("gives torchvision's very bits for every preset, and for crops that round or pad", async () => {
    const crops = [24, 25, 26, 32, 34].map((crop) => [`crop ${crop}`, { crop }] as const);
    const results: Record<string, string> = {};
    for (const [name, steps] of [...Object.entries(PRESETS), ...crops]) {
      results[name] = digest(await loadPixels(photo, planPreprocess(steps)));
    }
    expect(results).toEqual(EXPECTED.tensors);
  });

  it('gives a uint8 input its pixels unscaled, plane by plane, in the order of "color"', async () => {
    const source = row(3, 1, 2, 3, 4, 5, 6);
    expect(await pixels(source, {}, { raw: true })).toEqual([1, 4, 2, 5, 3, 6]);
    expect(await pixels(source, { color: 'bgr' }, { raw: true })).toEqual([3, 6, 2, 5, 1, 4]);
    expect(await pixels(row(1, 0, 55), { invert: true }, { raw: true, channels: 1 })).toEqual([255, 200]);
  });

  it('repeats a grey image on three channels, each with its own mean and std', async () => {
    expect(await pixels(row(1, 0, 255), { mean: [0, 1, 0.5], std: [1, 1, 0.25] })).toEqual([
      0, 1, -1, 0, -2, 2,
    ]);
  });

  it('scales a blank image to zeros under min-max', async () => {
    expect(await pixels(row(1, 9, 9), { color: 'gray', scale: 'min-max' })).toEqual([0, 0]);
  });

  it('names an image that a short-side resize leaves the wrong shape', async () => {
    const plan = planPreprocess({ resize: 28 }, { height: 28, width: 28 });
    await expect(loadPixels(photo, plan)).rejects.toThrow(
      'image "rgb.png" becomes 28x35, but the model takes 28x28',
    );
  });

  it('refuses an image so thin that resizing would fill the memory', async () => {
    const thread = row(1, ...Array(5000).fill(0));
    await expect(loadPixels(thread, planPreprocess('imagenet'))).rejects.toThrow(BadImageError);
  });
});

it('viewOf shows every step but mean and std', async () => {
  const plan = planPreprocess(
    { transpose: true, invert: true, mean: [0.5], std: [0.1] },
    { height: 2, width: 1 },
  );
  expect(await viewOf(row(3, 0, 1, 2, 3, 4, 5), plan)).toEqual({
    width: 1,
    height: 2,
    channels: 3,
    data: Uint8Array.of(255, 254, 253, 252, 251, 250),
  });
});

describe('planPreprocess', () => {
  const square = { channels: 3, height: 32, width: 32 };

  it('takes size and colour from the graph, and gives plain JSON', () => {
    const plan = planPreprocess({}, { channels: 1, height: 20, width: 30 });
    expect(plan).toMatchObject({ color: 'gray', resize: [20, 30], channels: 1, height: 20, width: 30 });
    expect(JSON.parse(JSON.stringify(plan))).toStrictEqual(plan);
  });

  it('gives a preset and its keys written out the same plan, and lets keys amend a preset', () => {
    expect(planPreprocess('easyfsl')).toEqual(planPreprocess({ ...PRESETS.easyfsl, filter: 'bilinear' }));
    expect(planPreprocess({ preset: 'imagenet', crop: 192 })).toMatchObject({ resize: 256, height: 192 });
  });

  it.each<[PreprocessSteps, ImageInput, string]>([
    [{ preset: 'imagnet' }, {}, 'Did you mean "imagenet"?'],
    [{ preset: 'constructor' }, {}, 'unknown preset'],
    [{}, {}, 'the model takes images of any size'],
    [{ resize: 84 }, {}, 'Add "crop": 84, or write "resize": [84,84]'],
    [{ resize: 36 }, square, 'Add "crop": [32,32]'],
    [
      { preset: 'imagenet' },
      square,
      'takes images of 32x32 (height x width), but "preprocess" gives 224x224',
    ],
    [{ resize: [8, 8] }, { height: 9 }, 'takes images of 9xany'],
    [{ color: 'gray' }, square, 'takes images of 3 channels'],
    [{}, { ...square, channels: 4 }, 'takes images of 4 channels'],
    [{ mean: [0.5] }, { ...square, raw: true }, 'the model takes uint8 pixels'],
    [{ mean: [0, 0, 0] }, { ...square, channels: 1 }, '"mean" has 3 values'],
    [{ std: [0] }, square, '"std" holds a 0'],
    [{ resize: [20_000, 20_000] }, {}, 'the limit is 250 megapixels'],
  ])('refuses %j for %j', (steps, input, message) => {
    expect(() => planPreprocess(steps, input)).toThrow(message);
  });
});
