import { type EncoderConfig, InputError, memo, type Tensor } from '@fewfold/core';
import type { Layout } from '@fewfold/onnx';
import { shapeText } from '../onnx/session.js';

export interface Pooling {
  /** A number is the side of a grid. */
  readonly pool?: EncoderConfig['pool'] | number;
  /** Of a map that is averaged. */
  readonly layout?: Layout;
}

export function isTokens(shape: readonly number[]): boolean {
  return shape.length === 2 && shape[0] > 1 && shape[1] > 1;
}

/** For a map whose graph does not show its layout: its height and width are the two that are most like the image's. */
export function likelyLayout(shape: readonly number[], image: { height: number; width: number }): Layout {
  const misfit = (height: number, width: number): number =>
    Math.abs(Math.log(height / width / (image.height / image.width))) +
    (height > image.height || width > image.width ? 1 : 0);
  return misfit(shape[0], shape[1]) < misfit(shape[1], shape[2]) ? 'channels-last' : 'channels-first';
}

/** One image's output, as [D], [T, D] or a map, to its embedding. */
export function pool({ shape, data }: Tensor, { pool: pooling, layout }: Pooling): Tensor {
  if (!pooling) return { shape, data };
  if (pooling === 'flatten' || (shape.length < 3 && !isTokens(shape))) return { shape: [data.length], data };
  if (pooling === 'cls') {
    if (!isTokens(shape))
      throw new InputError(`"pool": "cls" needs tokens, and its output is a map, ${shapeText(shape)}.`);
    return { shape: [shape[1]], data: data.subarray(0, shape[1]) };
  }
  if (typeof pooling === 'number') return grid({ shape, data }, pooling, layout);
  const isChannelsLast = isTokens(shape) || layout === 'channels-last';
  const channels = isChannelsLast ? shape[shape.length - 1] : shape[0];
  return cellMeans(data, channels, isChannelsLast, cellsOf(1, data.length / channels, 1));
}

/** The mean of each cell of a map, [side × side × channels]. */
function grid({ shape, data }: Tensor, side: number, layout?: Layout): Tensor {
  const isChannelsLast = layout === 'channels-last';
  const [channels, height, width] = isChannelsLast ? [shape[2], shape[0], shape[1]] : shape;
  return cellMeans(data, channels, isChannelsLast, cellsOf(height, width, side));
}

const grids = new Map<string, Int32Array[]>();

/** The positions in each cell of PyTorch's adaptive pooling. */
function cellsOf(height: number, width: number, side: number): Int32Array[] {
  const span = (cell: number, length: number): number[] => {
    const [start, end] = [Math.floor((cell * length) / side), Math.ceil(((cell + 1) * length) / side)];
    return Array.from({ length: end - start }, (_, i) => start + i);
  };
  return memo(grids, `${height} ${width} ${side}`, () =>
    Array.from({ length: side * side }, (_, cell) => {
      const [rows, columns] = [span(Math.floor(cell / side), height), span(cell % side, width)];
      return Int32Array.from(rows.flatMap((y) => columns.map((x) => y * width + x)));
    }),
  );
}

/** [cells × channels]. Four channels are summed side by side, since each sum has to wait for its last addition. */
function cellMeans(
  data: Float32Array,
  channels: number,
  isChannelsLast: boolean,
  cells: Int32Array[],
): Tensor {
  const channelStep = isChannelsLast ? 1 : Math.round(data.length / channels);
  const positionStep = isChannelsLast ? channels : 1;
  const means = new Float32Array(cells.length * channels);
  const last = channels - 1;
  for (let a = 0; a < channels; a += 4) {
    const b = Math.min(a + 1, last);
    const c = Math.min(a + 2, last);
    const d = Math.min(a + 3, last);
    for (let cell = 0; cell < cells.length; cell++) {
      const positions = cells[cell];
      let sumA = 0;
      let sumB = 0;
      let sumC = 0;
      let sumD = 0;
      for (let i = 0; i < positions.length; i++) {
        const at = positions[i] * positionStep;
        sumA += data[at + a * channelStep];
        sumB += data[at + b * channelStep];
        sumC += data[at + c * channelStep];
        sumD += data[at + d * channelStep];
      }
      means[cell * channels + a] = sumA / positions.length;
      means[cell * channels + b] = sumB / positions.length;
      means[cell * channels + c] = sumC / positions.length;
      means[cell * channels + d] = sumD / positions.length;
    }
  }
  return { shape: [means.length], data: means };
}
