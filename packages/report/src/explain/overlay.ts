// Paints weights over an image. The image goes grey, so that every colour on it has a meaning.
import type { Raster } from '@fewfold/datasets';
import { resize } from '@fewfold/vision';
import type { AttentionMap } from './attention.js';
import type { LimeMap } from './lime.js';

type Colour = readonly [red: number, green: number, blue: number];

type Tint = readonly [Colour, opacity: number];

const SAME: Colour = [0, 170, 80];
const DIFFERENT: Colour = [225, 40, 40];
/** From little weight to the most. */
const HEAT: readonly Colour[] = [
  [70, 30, 150],
  [190, 40, 130],
  [250, 120, 30],
  [255, 225, 40],
];
const OPACITY = 0.72;

/** For a share of the largest weight, from 0 to 1. */
export function heatTint(share: number): Tint {
  const place = share * (HEAT.length - 1);
  const stop = Math.min(Math.floor(place), HEAT.length - 2);
  return [mix(HEAT[stop], HEAT[stop + 1], place - stop), OPACITY * Math.min(1, 2.2 * share)];
}

/** The same from −1 to 1. */
export function signedTint(share: number): Tint {
  return [share > 0 ? SAME : DIFFERENT, OPACITY * Math.abs(share)];
}

/** `top` is the weight that gets the full colour. As in Grad-CAM, only what raises the score is shown. */
export function attentionOverlay(panel: Raster, { weights }: AttentionMap, top: number): Raster {
  const data = Uint8Array.from(weights.flat(), (weight) => Math.round((255 * Math.max(0, weight)) / top));
  const grid: Raster = { width: weights[0].length, height: weights.length, channels: 1, data };
  const heat = resize(grid, panel.width, panel.height, 'bicubic').data;
  return tinted(panel, (x, y) => heatTint(heat[y * panel.width + x] / 255));
}

/** Red is also hatched, for readers who cannot tell it from green. */
export function limeOverlay(panel: Raster, { segments, weights }: LimeMap, top: number): Raster {
  const segmentAt = (x: number, y: number): number => {
    const row = segments[Math.floor(((Math.max(0, y) + 0.5) * segments.length) / panel.height)];
    return row[Math.floor(((Math.max(0, x) + 0.5) * row.length) / panel.width)];
  };
  return tinted(panel, (x, y) => {
    const segment = segmentAt(x, y);
    if (segment !== segmentAt(x - 1, y) || segment !== segmentAt(x, y - 1)) return [[128, 128, 128], 0.7];
    const inStripe = weights[segment] < 0 && (x + y) % 8 < 2;
    return signedTint(weights[segment] / top / (inStripe ? 3 : 1));
  });
}

function tinted(panel: Raster, tintAt: (x: number, y: number) => Tint): Raster {
  const { width, height, channels } = panel;
  const data = new Uint8Array(3 * width * height);
  for (let pixel = 0; pixel < width * height; pixel++) {
    const [red, green = red, blue = red] = panel.data.subarray(pixel * channels, (pixel + 1) * channels);
    const grey = 51 + 0.8 * (0.299 * red + 0.587 * green + 0.114 * blue); // lifted, as black hides a tint
    const [colour, opacity] = tintAt(pixel % width, Math.floor(pixel / width));
    data.set(mix([grey, grey, grey], colour, opacity), 3 * pixel);
  }
  return { width, height, channels: 3, data };
}

function mix(from: Colour, to: Colour, share: number): Colour {
  const [red, green, blue] = from.map((level, c) => Math.round(level + share * (to[c] - level)));
  return [red, green, blue];
}
