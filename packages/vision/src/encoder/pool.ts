import { type EncoderConfig, InputError, type Tensor } from '@fewfold/core';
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
  const channelsLast = isTokens(shape) || layout === 'channels-last';
  const channels = channelsLast ? shape[shape.length - 1] : shape[0];
  const positions = data.length / channels;
  const [channelStep, positionStep] = channelsLast ? [1, channels] : [positions, 1];
  const mean = new Float32Array(channels);
  for (let c = 0; c < channels; c++) {
    let sum = 0;
    for (let p = 0; p < positions; p++) sum += data[c * channelStep + p * positionStep];
    mean[c] = sum / positions;
  }
  return { shape: [channels], data: mean };
}

/** The mean of each cell of a map, [side × side × channels], with the cells of PyTorch's adaptive pooling. */
function grid({ shape, data }: Tensor, side: number, layout?: Layout): Tensor {
  const channelsLast = layout === 'channels-last';
  const [channels, height, width] = channelsLast ? [shape[2], shape[0], shape[1]] : shape;
  const [channelStep, positionStep] = channelsLast ? [1, channels] : [height * width, 1];
  const span = (cell: number, length: number) => [
    Math.floor((cell * length) / side),
    Math.ceil(((cell + 1) * length) / side),
  ];
  const means = new Float32Array(side * side * channels);
  for (let cell = 0, at = 0; cell < side * side; cell++) {
    const [top, bottom] = span(Math.floor(cell / side), height);
    const [left, right] = span(cell % side, width);
    for (let c = 0; c < channels; c++) {
      let sum = 0;
      for (let y = top; y < bottom; y++) {
        for (let x = left; x < right; x++) sum += data[c * channelStep + (y * width + x) * positionStep];
      }
      means[at++] = sum / ((bottom - top) * (right - left));
    }
  }
  return { shape: [means.length], data: means };
}
