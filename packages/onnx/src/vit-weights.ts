// What is done to a dense layer's weights once, so that no run of the graph has to.
import type { Tensor } from '@fewfold/core';

export interface Dense {
  /** [inputs, outputs] */
  readonly weight: Tensor;
  readonly bias?: Float32Array;
}

/** Without VNNI, x86 adds two products of a byte and a weight in 16 bits, which larger weights would overflow. */
const MOST_LEVEL = 64;

/** The layer with each output multiplied by its factor. */
export function scaled(dense: Dense, factors?: Float32Array): Dense {
  if (!factors) return dense;
  const times = (values: Float32Array) => values.map((value, i) => value * factors[i % factors.length]);
  const { weight, bias } = dense;
  return { weight: { ...weight, data: times(weight.data) }, bias: bias && times(bias) };
}

/** The weights as whole multiples of a step for each output. */
export function quantised({ shape: [, outputs], data }: Tensor): {
  integers: Int8Array;
  steps: Float32Array;
} {
  const steps = new Float32Array(outputs);
  for (let i = 0; i < data.length; i++)
    steps[i % outputs] = Math.max(steps[i % outputs], Math.abs(data[i]) / MOST_LEVEL);
  const integers = new Int8Array(data.length).map((_, i) => Math.round(data[i] / (steps[i % outputs] || 1)));
  return { integers, steps };
}

export function transposed(data: Float32Array, cols: number): Float32Array {
  const rows = data.length / cols;
  const result = new Float32Array(data.length);
  for (let row = 0; row < rows; row++) {
    for (let col = 0; col < cols; col++) result[col * rows + row] = data[row * cols + col];
  }
  return result;
}
