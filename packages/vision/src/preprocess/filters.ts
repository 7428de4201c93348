// The weights of Pillow's resampling (src/libImaging/Resample.c and Geometry.c). The order of the
// floating-point operations matters: another order rounds some weights the other way.
import type { PreprocessSteps } from '@fewfold/core';

export type Filter = NonNullable<PreprocessSteps['filter']>;

/** Weights are fixed-point numbers with this many binary places. */
export const PRECISION = 22;

/**
 * One record of `stride` numbers for each output pixel of an axis: the first input pixel that it draws on, how
 * many it draws on, and their weights.
 */
export interface Taps {
  readonly stride: number;
  readonly data: Int32Array;
}

const sinc = (x: number) => (x === 0 ? 1 : Math.sin(x * Math.PI) / (x * Math.PI));

/** Each is even, and zero from `reach` on. */
const KERNELS = {
  bilinear: { reach: 1, at: (x: number) => 1 - x },
  bicubic: {
    reach: 2,
    at: (x: number) => (x < 1 ? (1.5 * x - 2.5) * x * x + 1 : (((x - 5) * x + 8) * x - 4) * -0.5),
  },
  lanczos: { reach: 3, at: (x: number) => sinc(x) * sinc(x / 3) },
};

export function tapsOf(from: number, to: number, filter: Filter): Taps {
  if (filter === 'nearest' || from === to) return nearestTaps(from, to);
  const { reach, at } = KERNELS[filter];
  const scale = from / to;
  const stretch = Math.max(scale, 1); // a wider filter when shrinking is what prevents aliasing
  const support = reach * stretch;
  const stride = 2 + (Math.ceil(support) * 2 + 1);
  const data = new Int32Array(to * stride);
  const exact = new Float64Array(stride);
  for (let i = 0; i < to; i++) {
    const centre = (i + 0.5) * scale;
    const start = Math.max(0, Math.trunc(centre - support + 0.5));
    const count = Math.min(from, Math.trunc(centre + support + 0.5)) - start;
    let total = 0;
    for (let k = 0; k < count; k++) {
      const distance = Math.abs((k + start - centre + 0.5) * (1 / stretch));
      exact[k] = distance < reach ? at(distance) : 0;
      total += exact[k];
    }
    data[i * stride] = start;
    data[i * stride + 1] = count;
    for (let k = 0; k < count; k++) {
      const half = exact[k] < 0 ? -0.5 : 0.5;
      data[i * stride + 2 + k] = Math.trunc((exact[k] / total) * 2 ** PRECISION + half);
    }
  }
  return { stride, data };
}

function nearestTaps(from: number, to: number): Taps {
  const data = new Int32Array(3 * to);
  const step = from / to;
  for (let i = 0, position = step * 0.5; i < to; i++, position += step)
    data.set([Math.floor(position), 1, 2 ** PRECISION], 3 * i);
  return { stride: 3, data };
}
