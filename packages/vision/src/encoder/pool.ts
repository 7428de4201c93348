import { InputError, type LayerReading, memo, sizeOfShape, type Tensor } from '@fewfold/core';
import type { Layout } from '@fewfold/onnx';
import { shapeText } from '../onnx/session.js';

export interface Pooling {
  readonly pool?: 'flatten' | LayerReading['pool'];
  /** Of a map that is averaged. */
  readonly layout?: Layout;
  /** The height and width of the last positions. Without it they are one row. */
  readonly grid?: readonly [number, number];
}

/** A tensor of a graph, and how it becomes an embedding, or a part of one. */
export interface Readout extends Pooling {
  readonly output: string;
  /** For one image, before it is pooled. */
  readonly shape: readonly number[];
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

/** Whether all the values of a tensor are kept. */
export function isUnpooled(shape: readonly number[], { pool }: Pooling): boolean {
  return !pool || pool === 'flatten' || (shape.length < 3 && !isTokens(shape));
}

export function widthOf({ shape, ...pooling }: Readout): number {
  if (isUnpooled(shape, pooling)) return sizeOfShape(shape);
  const { cells, channels } = cellsOf(shape, pooling);
  return cells.length * channels;
}

/** The pieces of these images' embeddings, in order. */
export function readOut(images: Record<string, Tensor>[], readouts: readonly Readout[]): Float32Array[] {
  return images.flatMap((outputs) => readouts.map((readout) => pool(outputs[readout.output], readout)));
}

/** One image's output, as [D], [T, D] or a map, to its embedding. */
export function pool({ shape, data }: Tensor, pooling: Pooling): Float32Array {
  if (isUnpooled(shape, pooling)) return data;
  if (pooling.pool === 'cls' && !isTokens(shape))
    throw new InputError(`"pool": "cls" needs tokens, and its output is a map, ${shapeText(shape)}.`);
  const { channels, positions, isChannelsLast, cells } = cellsOf(shape, pooling);
  const [channelStep, positionStep] = isChannelsLast ? [1, channels] : [positions, 1];
  const pooled = new Float32Array(cells.length * channels);
  for (let channel = 0; channel < channels; channel++) {
    const start = channel * channelStep;
    for (let k = 0; k < cells.length; k++) {
      const cell = cells[k];
      let sum = 0;
      for (let i = 0; i < cell.length; i++) sum += data[start + cell[i] * positionStep];
      pooled[k * channels + channel] = sum / cell.length;
    }
    if (pooling.pool !== 'spread') continue;
    // The standard deviation over the one cell.
    const [cell] = cells;
    const mean = pooled[channel];
    let squares = 0;
    for (let i = 0; i < cell.length; i++) {
      const gap = data[start + cell[i] * positionStep] - mean;
      squares += gap * gap;
    }
    pooled[channel] = Math.sqrt(squares / cell.length);
  }
  return pooled;
}

/** How tokens or a map lie in memory, and the positions that each cell of a pooling takes in. */
interface Cells {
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
      const start = Math.floor((cell * inner) / side);
      const end = Math.ceil(((cell + 1) * inner) / side);
      return Array.from({ length: end - start }, (_, i) => rim + start + i);
    };
    const first = positions - height * width;
    const cells = Array.from({ length: side * side }, (_, cell) => {
      const rows = span(Math.floor(cell / side), height);
      const columns = span(cell % side, width);
      return Int32Array.from(rows.flatMap((y) => columns.map((x) => first + y * width + x)));
    });
    return { channels, positions, isChannelsLast, cells };
  });
}
