// Pillow's resampling as two matrix products, whose weights the graph works out from the size of its input. ONNX's
// own Resize has no Lanczos filter, and runtimes differ in how it shrinks.
import type { GraphValue, GraphWriter, Operand } from '@fewfold/core';
import { ELEMENT_TYPES } from '@fewfold/onnx';
import type { Filter } from '../preprocess/filters.js';

type Node = GraphWriter['node'];

/** The kernels of preprocess/filters.ts, at distances of zero and more. */
const KERNELS = {
  bilinear: (node: Node, x: GraphValue) => node('Relu', [node('Sub', [1, x])]),
  bicubic(node: Node, x: GraphValue) {
    const cubic = (...coefficients: Operand[]) =>
      coefficients.reduce((sum, next) => node('Add', [node('Mul', [sum, x]), next]));
    const far = node('Where', [node('Less', [x, 2]), cubic(-0.5, 2.5, -4, 2), 0]);
    return node('Where', [node('Less', [x, 1]), cubic(1.5, -2.5, 0, 1), far]);
  },
  lanczos(node: Node, x: GraphValue) {
    const [narrow, wide] = [Math.PI, Math.PI / 3].map((factor) => {
      const angle = node('Mul', [node('Max', [x, 1e-6]), factor]);
      return node('Div', [node('Sin', [angle]), angle]);
    });
    return node('Where', [node('Less', [x, 3]), node('Mul', [narrow, wide]), 0]);
  },
};

/** The height and width of [images, channels, height, width], as floats. */
export function sizeOf(node: Node, pixels: GraphValue): GraphValue {
  return node('Cast', [node('Shape', [pixels], { start: 2 })], { to: ELEMENT_TYPES.float32 });
}

/** Across and then down, each rounded to 8 bits. `size` is the new height and width, as floats. */
export function resizeInGraph(node: Node, pixels: GraphValue, size: Operand, filter: Filter): GraphValue {
  const [down, across] = [0n, 1n].map((axis) =>
    weightsOf(node, node('Gather', [sizeOf(node, pixels), axis]), node('Gather', [size, axis]), filter),
  );
  const rounded = (values: GraphValue) => node('Clip', [node('Floor', [node('Add', [values, 0.5])]), 0, 255]);
  const narrow = rounded(node('MatMul', [pixels, node('Transpose', [across])]));
  return rounded(node('MatMul', [down, narrow]));
}

/** [to, from]: what each output pixel of an axis takes from each input pixel. */
function weightsOf(node: Node, from: GraphValue, to: GraphValue, filter: Filter): GraphValue {
  const [inputs, outputs] = [from, to].map((length) => node('Range', [0.5, length, 1]));
  const centres = node('Unsqueeze', [node('Div', [node('Mul', [outputs, from]), to]), [1]]);
  if (filter === 'nearest') {
    const isInside = node('Equal', [node('Floor', [centres]), node('Floor', [inputs])]);
    return node('Cast', [isInside], { to: ELEMENT_TYPES.float32 });
  }
  const stretch = node('Max', [node('Div', [from, to]), 1]);
  const distances = node('Abs', [node('Sub', [inputs, centres])]);
  const weights = KERNELS[filter](node, node('Div', [distances, stretch]));
  return node('Div', [weights, node('ReduceSum', [weights, [1]])]);
}
