// Images with more than 8 bits a value, and how they come down to 8.
import type { Samples } from './samples.js';

/** The stored values that become black and white. */
export type Range = readonly [black: number, white: number];

/** `Samples` as they are stored. */
export interface Levels extends Omit<Samples, 'data'> {
  readonly data: ArrayLike<number>;
  /** The format's full scale. Floats have none. */
  readonly white?: number;
  /** Whether a value takes more than 8 bits. */
  readonly isDeep: boolean;
}

/** Filtering takes floats that are meant for [0, 1] a little past 1. Beyond this they count from 0 to 255. */
const UNIT_CEILING = 1.5;

/** The least and greatest finite value, alpha aside. */
export function extentOf({ data, channels }: Pick<Levels, 'data' | 'channels'>): Range {
  let [low, high] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  const colours = channels < 3 ? 1 : 3;
  for (let at = 0; at < data.length; at += channels) {
    for (let c = 0; c < colours; c++) {
      const value = data[at + c];
      if (!Number.isFinite(value)) continue;
      if (value < low) low = value;
      if (value > high) high = value;
    }
  }
  return [low, high];
}

/** Maps `range`, or else the format's own, onto 0 to 255. What lies outside is clipped, and NaN is black. */
export function toBytes(levels: Levels, range?: Range): Samples {
  const { width, height, channels, data: from } = levels;
  const full = levels.white ?? (extentOf(levels)[1] <= UNIT_CEILING ? 1 : 255);
  const [black, white] = range ?? [0, full];
  const half = !range && full === 255 ? 0 : 0.5; // Pillow rounds such floats down
  const alpha = channels % 2 === 0 ? channels - 1 : -1;
  const data = new Uint8Array(from.length);
  for (let at = 0; at < data.length; at += channels) {
    for (let c = 0; c < channels; c++) {
      const value = from[at + c];
      const level = c === alpha ? (value * 255) / full : ((value - black) * 255) / (white - black);
      data[at + c] = Math.min(255, Math.max(0, level + half));
    }
  }
  return { width, height, channels, data };
}

/** The least and the greatest value of an image that has more than 8 bits. */
export interface ImageExtent extends Pick<Levels, 'white'> {
  readonly name: string;
  readonly extent: Range;
}
