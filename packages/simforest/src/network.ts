// A fully connected network with ReLU between its layers, in an arena.
import type { Matrix, Random } from '@fewfold/core/toolkit';
import type { Arena, Argument } from './arena.js';

/** `dense` takes columns eight at a time, so the last layer has eight outputs. The first is the log-odds. */
export const OUTPUTS = 8;

export interface Layer {
  /** [inputs, outputs] */
  readonly weights: Float32Array;
  readonly bias: Float32Array;
}

/** Weights start small, so that little of their noise is left after a short training. */
export function randomLayers(widths: readonly number[], random: Random): Layer[] {
  return widths.slice(1).map((outputs, i) => ({
    weights: Float32Array.from(
      { length: widths[i] * outputs },
      () => (0.3 * random.normal()) / Math.sqrt(widths[i]),
    ),
    bias: new Float32Array(outputs),
  }));
}

export function placeLayers(arena: Arena, layers: readonly Layer[]): Layer[] {
  return layers.map(({ weights, bias }) => ({
    weights: arena.copy(weights),
    bias: arena.copy(bias),
  }));
}

/** Room for a batch on its way through the layers: [rows, width] for the input, and then for each layer's output. */
export function batchRoom(arena: Arena, layers: readonly Layer[], rows: number): Float32Array[] {
  const widths = [matrixOf(layers[0]).rows, ...layers.map(({ bias }) => bias.length)];
  return widths.map((width) => arena.array(Float32Array, rows * width));
}

/** A layer's weights as a matrix, with a row for each input. */
export function matrixOf({ weights, bias }: Layer): Matrix {
  return { rows: weights.length / bias.length, cols: bias.length, data: weights };
}

/** The calls of `dense` that take the first `rows` rows of a batch from input to output. `rows` is a multiple of 4. */
export function forwardCalls(layers: readonly Layer[], values: Float32Array[], rows: number): Argument[][] {
  return layers.map((layer, i) => {
    const floor = i + 1 < layers.length ? 0 : Number.NEGATIVE_INFINITY;
    const { rows: inputs, cols, data } = matrixOf(layer);
    return [values[i], inputs, 1, data, layer.bias, floor, values[i + 1], rows, inputs, cols];
  });
}

/**
 * `differentiate` fills `gradients` with those of the mean cross-entropy of the batch's first rows, one for each label.
 * `rows` and the input's width must be multiples of 4.
 */
export function backpropagation(arena: Arena, layers: readonly Layer[], rows: number) {
  const values = batchRoom(arena, layers, rows);
  const slopes = batchRoom(arena, layers, rows);
  const gradients = placeLayers(arena, layers);
  const largest = Math.max(...layers.map(({ weights }) => weights.length));
  const zeros = arena.array(Float32Array, largest);
  const transposed = arena.array(Float32Array, largest);
  const multiply = (a: Argument[], b: Argument, out: Argument, ...sizes: number[]) =>
    arena.call('dense', ...a, b, zeros, Number.NEGATIVE_INFINITY, out, ...sizes);
  const differentiate = (labels: readonly number[]) => {
    for (const args of forwardCalls(layers, values, rows)) arena.call('dense', ...args);
    const top = slopes[layers.length].fill(0);
    labels.forEach((label, row) => {
      top[row * OUTPUTS] = (sigmoid(values[layers.length][row * OUTPUTS]) - label) / labels.length;
    });
    for (let i = layers.length - 1; i >= 0; i--) {
      const { rows: inputs, cols: outputs } = matrixOf(layers[i]);
      multiply([values[i], 1, inputs], slopes[i + 1], gradients[i].weights, inputs, rows, outputs);
      sumRows(slopes[i + 1], gradients[i].bias);
      if (i === 0) break;
      transpose(matrixOf(layers[i]), transposed);
      multiply([slopes[i + 1], outputs, 1], transposed, slopes[i], rows, outputs, inputs);
      passWhereActive(slopes[i], values[i]);
    }
  };
  return { values, gradients, differentiate };
}

export function sigmoid(logOdds: number): number {
  return 1 / (1 + Math.exp(-logOdds));
}

function sumRows(values: Float32Array, sums: Float32Array): void {
  sums.fill(0);
  for (let at = 0; at < values.length; at += sums.length) {
    for (let col = 0; col < sums.length; col++) sums[col] += values[at + col];
  }
}

function transpose({ rows, cols, data }: Matrix, to: Float32Array): void {
  for (let row = 0; row < rows; row++) {
    for (let col = 0; col < cols; col++) to[col * rows + row] = data[row * cols + col];
  }
}

function passWhereActive(slopes: Float32Array, activations: Float32Array): void {
  for (let i = 0; i < slopes.length; i++) slopes[i] *= Number(activations[i] > 0);
}
