// preprocess/pixels.ts as ONNX operators, for images whose size is known only when the graph runs.
import type { GraphValue, GraphWriter, Operand } from '@fewfold/core';
import { ELEMENT_TYPES } from '@fewfold/onnx';
import type { HeightWidth, PixelPlan } from '../preprocess/plan.js';
import { resizeInGraph, sizeOf } from './resize.js';

type Node = GraphWriter['node'];

/** uint8 [images, any height, any width, 3] → float32 [images, channels, height, width]. */
export function pixelsInGraph(node: Node, images: GraphValue, plan: PixelPlan): GraphValue {
  const { channels, height, width } = plan;
  const planes = node('Cast', [node('Transpose', [images], { perm: [0, 3, 1, 2] })], {
    to: ELEMENT_TYPES.float32,
  });
  // It changes nothing, but fails on an image that has not come to the model's size.
  const sized = node('Expand', [shaped(node, planes, plan), [1, channels, height, width]]);
  const ordered = plan.color === 'bgr' ? node('Gather', [sized, [2, 1, 0]], { axis: 1 }) : sized;
  return scaled(node, ordered, plan);
}

function shaped(node: Node, planes: GraphValue, plan: PixelPlan): GraphValue {
  const { preCrop, resize, pad, crop, filter } = plan;
  let pixels = planes;
  if (plan.color === 'gray') {
    const weighted = node('Mul', [pixels, perChannel([19595, 38470, 7471])]);
    const luma = node('ReduceSum', [weighted, [1]]);
    pixels = node('Floor', [node('Div', [node('Add', [luma, 0x8000]), 0x10000])]);
  }
  if (preCrop) pixels = centred(node, pixels, preCrop, 'Ceil');
  if (typeof resize === 'number') {
    const size = sizeOf(node, pixels);
    const short = node('ReduceMin', [size]);
    const resized = node('Floor', [node('Div', [node('Mul', [size, resize]), short])]);
    pixels = resizeInGraph(node, pixels, resized, filter);
  } else if (resize) pixels = resizeInGraph(node, pixels, Float32Array.from(resize), filter);
  if (pad) {
    // Each side as it would be if the other filled the frame, and no longer than the frame.
    const size = sizeOf(node, pixels);
    const others = node('Gather', [size, [1, 0]]);
    const frame = Float32Array.from(pad);
    const sides = node('Round', [node('Div', [node('Mul', [size, frame.toReversed()]), others])]);
    const contained = node('Max', [node('Min', [sides, frame]), 1]);
    pixels = centred(node, resizeInGraph(node, pixels, contained, filter), pad, 'Round');
  }
  if (crop) pixels = centred(node, pixels, crop, 'Ceil');
  return plan.transpose ? node('Transpose', [pixels], { perm: [0, 1, 3, 2] }) : pixels;
}

/** Cuts or pads each axis to a size. torchvision and Pillow round the (negative) offset of padding differently. */
function centred(node: Node, pixels: GraphValue, size: HeightWidth, padding: 'Ceil' | 'Round'): GraphValue {
  const spare = node('Sub', [sizeOf(node, pixels), Float32Array.from(size)]);
  const half = node('Div', [spare, 2]);
  const isCut = node('Greater', [spare, 0]);
  const offset = node('Where', [isCut, node('Round', [half]), node(padding, [half])]);
  const none = new Float32Array(2);
  const before = node('Neg', [offset]);
  const after = node('Sub', [offset, spare]);
  const pads = node('Concat', [none, before, none, after], { axis: 0 });
  return node('Pad', [pixels, node('Cast', [pads], { to: ELEMENT_TYPES.int64 })]);
}

function scaled(node: Node, pixels: GraphValue, { scale, invert, raw, mean, std }: PixelPlan): GraphValue {
  const stretched = (): GraphValue => {
    const above = node('Sub', [pixels, node('ReduceMin', [pixels, [1, 2, 3]])]);
    return node('Div', [above, node('Max', [node('ReduceMax', [above, [1, 2, 3]]), 1])]);
  };
  const unit = scale === 'unit' ? node('Div', [pixels, 255]) : stretched();
  const value = invert ? node('Sub', [1, unit]) : unit;
  if (raw) return node('Floor', [node('Add', [node('Mul', [value, 255]), 0.5])]);
  return node('Div', [node('Sub', [value, perChannel(mean)]), perChannel(std)]);
}

function perChannel(values: readonly number[]): Operand {
  return { shape: [values.length, 1, 1], data: Float32Array.from(values) };
}
