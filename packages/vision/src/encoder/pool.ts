import {
  type EncoderConfig,
  InputError,
  type LayerReading,
  memo,
  sizeOfShape,
  type Tensor,
} from '@fewfold/core';
import type { Layout } from '@fewfold/onnx';
import { shapeText } from '../onnx/session.js';

export interface Pooling {
  readonly pool?: EncoderConfig['pool'] | LayerReading['pool'];
  /** Of a map that is averaged. */
  readonly layout?: Layout;
  /** The height and width of the last positions. Without it they are one row. */
  readonly grid?: readonly [number, number];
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
export function pool({ shape, data }: Tensor, pooling: Pooling): Tensor {
  if (!pooling.pool) return { shape, data };
  if (pooling.pool === 'flatten' || (shape.length < 3 && !isTokens(shape)))
    return { shape: [data.length], data };
  if (pooling.pool === 'cls' && !isTokens(shape))
    throw new InputError(`"pool": "cls" needs tokens, and its output is a map, ${shapeText(shape)}.`);
  const cells = cellsOf(shape, pooling);
  const means = cellMeans(data, cells);
  return { shape: [means.length], data: pooling.pool === 'spread' ? deviations(data, cells, means) : means };
}

/** How tokens or a map lie in memory, and the positions that each cell of a pooling takes in. */
export interface Cells {
  readonly channels: number;
  readonly positions: number;
  readonly isChannelsLast: boolean;
  readonly cells: readonly Int32Array[];
}

const known = new Map<string, Cells>();

/** The cells are those of PyTorch's adaptive pooling, over the whole grid or its middle. */
export function cellsOf(shape: readonly number[], { pool, layout, grid }: Pooling): Cells {
  return memo(known, `${shape} ${pool} ${layout} ${grid}`, () => {
    const isChannelsLast = isTokens(shape) || layout === 'channels-last';
    const channels = shape[isChannelsLast ? shape.length - 1 : 0];
    const positions = sizeOfShape(shape) / channels;
    if (pool === 'cls') return { channels, positions, isChannelsLast, cells: [Int32Array.of(0)] };
    const [height, width] = grid ?? [1, positions];
    const side = typeof pool === 'number' ? pool : pool === 'layout' ? 2 : 1;
    const span = (cell: number, length: number): number[] => {
      const rim = pool === 'middle' || pool === 'layout' ? Math.floor(length / 4) : 0;
      const inner = length - 2 * rim;
      const [start, end] = [Math.floor((cell * inner) / side), Math.ceil(((cell + 1) * inner) / side)];
      return Array.from({ length: end - start }, (_, i) => rim + start + i);
    };
    const first = positions - height * width;
    const cells = Array.from({ length: side * side }, (_, cell) => {
      const [rows, columns] = [span(Math.floor(cell / side), height), span(cell % side, width)];
      return Int32Array.from(rows.flatMap((y) => columns.map((x) => first + y * width + x)));
    });
    return { channels, positions, isChannelsLast, cells };
  });
}

/** Each channel's standard deviation over the one cell. */
function deviations(data: Float32Array, layout: Cells, means: Float32Array): Float32Array {
  const { channels, positions, isChannelsLast, cells } = layout;
  const [channelStep, positionStep] = isChannelsLast ? [1, channels] : [positions, 1];
  const [cell] = cells;
  return means.map((mean, channel) => {
    let squares = 0;
    for (let i = 0; i < cell.length; i++) {
      const gap = data[cell[i] * positionStep + channel * channelStep] - mean;
      squares += gap * gap;
    }
    return Math.sqrt(squares / cell.length);
  });
}

/** [cells × channels]. Four channels are summed side by side, since each sum has to wait for its last addition. */
function cellMeans(
  data: Float32Array,
  { channels, positions: count, isChannelsLast, cells }: Cells,
): Float32Array {
  const [channelStep, positionStep] = isChannelsLast ? [1, channels] : [count, 1];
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
  return means;
}
