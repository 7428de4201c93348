import type { View } from '@fewfold/core';
import type { PixelPlan } from './plan.js';

/** Each view, and then the mirror image of each. */
export function withMirrors(views: readonly View[]): View[] {
  const mirrorOf = (view: View): string =>
    view.startsWith('mirror')
      ? view.slice('mirror-'.length) || 'plain'
      : `mirror-${view}`.replace('-plain', '');
  return [...new Set([...views, ...views.map(mirrorOf)])] as View[];
}

/** A view of [channels, height, width] pixels, which stay as they are. */
export function applyView(pixels: Float32Array, view: View, { height, width }: PixelPlan): Float32Array {
  if (view === 'plain') return pixels;
  const direction = view.endsWith('shift') ? 1 : view.endsWith('back') ? -1 : 0;
  const rows = sourcesAlong(height, direction);
  const columns = sourcesAlong(width, direction);
  if (view.startsWith('mirror')) columns.reverse();
  const result = new Float32Array(pixels.length);
  for (let plane = 0, at = 0; plane < pixels.length; plane += height * width) {
    for (let y = 0; y < height; y++) {
      const row = plane + rows[y] * width;
      for (let x = 0; x < width; x++) result[at++] = pixels[row + columns[x]];
    }
  }
  return result;
}

/** Where each pixel of a shifted axis comes from. */
function sourcesAlong(length: number, direction: number): Int32Array {
  const last = length - 1;
  const step = direction * Math.min(last, Math.max(1, Math.round(length / 16)));
  return new Int32Array(length).map((_, i) => last - Math.abs(last - Math.abs(i - step)));
}
