import type { PixelPlan } from './plan.js';

export type View = 'plain' | 'mirror';

/** A view of [channels, height, width] pixels, which stay as they are. */
export function applyView(pixels: Float32Array, view: View, { width }: PixelPlan): Float32Array {
  if (view === 'plain') return pixels;
  const mirrored = pixels.slice();
  for (let at = 0; at < mirrored.length; at += width) mirrored.subarray(at, at + width).reverse();
  return mirrored;
}
