// The products of a vision transformer's dense layers, in 8-bit integers.
import type { Matrix } from '@fewfold/core';
import type { Composer } from './composer.js';

/** Without VNNI, x86 adds two products of a byte and a weight in 16 bits, which larger weights would overflow. */
const MOST_LEVEL = 64;

/** How a token is rounded to bytes: the byte that means 0, and the least value that the byte 255 may mean. */
const SIGNED = { zero: 128, leastRange: 1e-12 };
/** GELU gives nothing under −0.17, so most of the bytes can go to positive values. */
const AFTER_GELU = { zero: 24, leastRange: (0.17 * (255 - 24)) / 24 };

/** Each token is rounded on a scale of its own, so an image's result owes nothing to the rest of its batch. */
export function integerProductsOf(
  { add: node, constant }: Composer,
  input: string,
  afterGelu: boolean,
): (weight: Matrix) => string {
  const { zero, leastRange } = afterGelu ? AFTER_GELU : SIGNED;
  const sizes = afterGelu ? input : node('Abs', [input]);
  const largest = node('ReduceMax', [sizes], { axes: [-1] }); // [batch, tokens, 1]
  const range = node('Max', [largest, leastRange]);
  const coding = [constant(1 / (255 - zero)), constant({ shape: [], data: Uint8Array.of(zero) })];
  const bytes = node('QuantizeLinear', [node('Div', [input, range]), ...coding]);
  return ({ rows, cols, data }) => {
    // The weights become whole multiples of a step for each output.
    const steps = new Float32Array(cols);
    for (let i = 0; i < data.length; i++)
      steps[i % cols] = Math.max(steps[i % cols], Math.abs(data[i]) / MOST_LEVEL);
    const integers = new Int8Array(data.length).map((_, i) => Math.round(data[i] / (steps[i % cols] || 1)));
    const zeros = { shape: [cols], data: new Int8Array(cols) };
    const stored = [{ shape: [rows, cols], data: integers }, steps, zeros];
    // ONNX Runtime fuses a product of two dequantised tensors into a product of their integers.
    const factors = [[bytes, ...coding], stored].map((inputs) => node('DequantizeLinear', inputs));
    return node('Mul', [node('MatMul', factors), range]);
  };
}
