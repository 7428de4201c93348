// A fully connected network with ReLU between its layers, in an arena.
import type { Random } from '@fewfold/core/toolkit';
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

/** Room for one batch on its way through the layers. */
export class Pass {
  /** [rows, width] for the input, and then for each layer's output. */
  readonly values: Float32Array[];
  readonly #widths: number[];

  /** `rows` is a multiple of 4. */
  constructor(
    private readonly arena: Arena,
    private readonly layers: readonly Layer[],
    private readonly rows: number,
  ) {
    this.#widths = [
      layers[0].weights.length / layers[0].bias.length,
      ...layers.map(({ bias }) => bias.length),
    ];
    this.values = this.#widths.map((width) => arena.array(Float32Array, rows * width));
  }

  /** The calls of `dense` that take the first `rows` rows from input to output. */
  forwardCalls(rows: number = this.rows): Argument[][] {
    return this.layers.map(({ weights, bias }, i) => {
      const floor = i + 1 < this.layers.length ? 0 : Number.NEGATIVE_INFINITY;
      const [inputs, outputs] = this.#widths.slice(i);
      return [this.values[i], inputs, 1, weights, bias, floor, this.values[i + 1], rows, inputs, outputs];
    });
  }

  /**
   * Returns a function that fills `gradients` with those of the mean cross-entropy of the batch's first rows, one
   * for each label. The input's width must be a multiple of 4.
   */
  differentiator(gradients: readonly Layer[]): (labels: Uint8Array) => void {
    const { arena, layers, rows, values } = this;
    const widths = this.#widths;
    const slopes = widths.slice(1).map((width) => arena.array(Float32Array, rows * width));
    const zeros = arena.array(Float32Array, Math.max(...widths));
    const transposed = arena.array(Float32Array, Math.max(...layers.map(({ weights }) => weights.length)));
    const multiply = (a: Argument[], b: Argument, out: Argument, ...sizes: number[]) =>
      arena.call('dense', ...a, b, zeros, Number.NEGATIVE_INFINITY, out, ...sizes);
    return (labels) => {
      for (const args of this.forwardCalls()) arena.call('dense', ...args);
      const top = slopes[layers.length - 1].fill(0);
      labels.forEach((label, row) => {
        top[row * OUTPUTS] = (sigmoid(values[layers.length][row * OUTPUTS]) - label) / labels.length;
      });
      for (let i = layers.length - 1; i >= 0; i--) {
        const [inputs, outputs] = widths.slice(i);
        multiply([values[i], 1, inputs], slopes[i], gradients[i].weights, inputs, rows, outputs);
        sumRows(slopes[i], gradients[i].bias);
        if (i === 0) break;
        transpose(layers[i].weights, inputs, outputs, transposed);
        multiply([slopes[i], outputs, 1], transposed, slopes[i - 1], rows, outputs, inputs);
        passWhereActive(slopes[i - 1], values[i]);
      }
    };
  }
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

function transpose(from: Float32Array, rows: number, cols: number, to: Float32Array): void {
  for (let row = 0; row < rows; row++) {
    for (let col = 0; col < cols; col++) to[col * rows + row] = from[row * cols + col];
  }
}

function passWhereActive(slopes: Float32Array, activations: Float32Array): void {
  for (let i = 0; i < slopes.length; i++) slopes[i] *= Number(activations[i] > 0);
}
