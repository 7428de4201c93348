// Support images without their photos. Pixels are kept as they are once they have a model's size, and before they
// are scaled, which is small, exact, and has no metadata.
import { isDeepStrictEqual } from 'node:util';
import type { ImageRef } from '@fewfold/core';
import { adoptDigest, badImage, type ImageSource, imageFromSource, type Shaped } from '@fewfold/datasets';
import { scaled, viewOf } from './preprocess/pixels.js';
import type { PixelPlan } from './preprocess/plan.js';

/** Bundles hold these, so a step that is added later must be absent from a plan that does not ask for it. */
const STEPS = [
  'channels',
  'height',
  'width',
  'decode',
  'orient',
  'background',
  'range',
  'preCrop',
  'resize',
  'pad',
  'crop',
  'filter',
  'transpose',
] as const;

/** `place` tells it from the others of its bundle, as a digest would. */
export function storedImage(name: string, place: number, shaped: readonly Shaped[]): ImageRef {
  const image = imageFromSource({ kind: 'stored', name, shaped });
  adoptDigest(image, `stored/${place}`);
  return image;
}

export async function shapedBy(source: ImageSource, plan: PixelPlan): Promise<Shaped> {
  if (source.kind === 'stored') return find(source, plan);
  const color = plan.color === 'gray' ? 'gray' : 'rgb';
  const raster = await viewOf(source, { ...plan, color, scale: 'unit', invert: false });
  return { steps: stepsOf(plan), raster };
}

/** What `loadPixels` gave for the photo. */
export function storedPixels(source: ImageSource & { kind: 'stored' }, plan: PixelPlan): Float32Array {
  return scaled(find(source, plan).raster, plan);
}

function find(source: ImageSource & { kind: 'stored' }, plan: PixelPlan): Shaped {
  const found = source.shaped.find(({ steps }) => isDeepStrictEqual(steps, stepsOf(plan)));
  if (found?.raster.height === plan.height && found.raster.width === plan.width) return found;
  throw badImage(source, 'the bundle has no pixels for this "preprocess". Make it again from the photos');
}

function stepsOf(plan: PixelPlan): object {
  return Object.fromEntries(STEPS.flatMap((key) => ((plan[key] ?? null) === null ? [] : [[key, plan[key]]])));
}
