// Encoders as ONNX operators. Those that share a model and its preprocessing share one run of it, with all their
// views in one batch and all their layers as its outputs.
import { type GraphValue, type GraphWriter, matrix, sizeOfShape, type View } from '@fewfold/core';
import type { Composer, ModelProto } from '@fewfold/onnx';
import type { OnnxEncoder } from '../encoder/encoder.js';
import { cellsOf, isUnpooled, type Readout } from '../encoder/pool.js';
import type { PixelPlan } from '../preprocess/plan.js';
import { applyView } from '../preprocess/views.js';
import { pixelsInGraph } from './pixels.js';

type Node = GraphWriter['node'];

/** `names` are those by which the graph knows the embeddings of encoders that all have this model, and one feed. */
export function writeEncoders(
  composer: Composer,
  images: GraphValue,
  model: ModelProto,
  names: ReadonlyMap<OnnxEncoder, GraphValue>,
): void {
  const { node } = composer;
  const encoders = [...names.keys()];
  const { feed, fixedBatch, batchSize } = encoders[0].inspection;
  const pixels = pixelsInGraph(node, images, feed.plan);
  const views = [...new Set(encoders.flatMap(({ request }) => request.views))];
  const copies = views.map((view) => viewed(node, pixels, view, feed.plan));
  const planes = node('Concat', copies, { axis: 0 });
  const batch = feed.channelsLast ? node('Transpose', [planes], { perm: [0, 2, 3, 1] }) : planes;

  const parts = encoders.flatMap(({ readouts }) => readouts);
  const outputs = [...new Set(parts.map(({ output }) => output))];
  // Dynamic quantisation takes its scale from the whole batch, so each image must have a batch to itself.
  const isQuantised = model.graph.node.some(({ opType }) => opType.startsWith('DynamicQuantize'));
  const size = fixedBatch || isQuantised ? batchSize : undefined;
  const all = composer.inBatches(batch, size, (some) => {
    const tensors = composer.inline(model, { [feed.input]: some }, outputs);
    const columns = parts.map((part) => pooled(node, tensors[outputs.indexOf(part.output)], part));
    return node('Concat', columns, { axis: 1 });
  });

  const width = encoders.reduce((sum, encoder) => sum + encoder.width, 0);
  const byView = node('Reshape', [all, [views.length, -1, width]]);
  let start = 0;
  for (const [encoder, name] of names) {
    const columns = node('Slice', [byView, [start], [start + encoder.width], [2]]);
    const places = encoder.request.views.map((view) => views.indexOf(view));
    const own = node('Gather', [columns, places]);
    composer.define(name, node('ReduceMean', [own, [0]], { keepdims: 0 }));
    start += encoder.width;
  }
}

function viewed(node: Node, pixels: GraphValue, view: View, plan: PixelPlan): GraphValue {
  if (view === 'plain') return pixels;
  const { height, width } = plan;
  // The view of an image whose pixels are their own places shows where each one comes from.
  const places = applyView(Float32Array.from(Array(height * width).keys()), view, plan);
  const rows = Array.from({ length: height }, (_, y) => Math.floor(places[y * width] / width));
  const columns = Array.from({ length: width }, (_, x) => places[x] % width);
  const shifted = node('Gather', [pixels, rows], { axis: 2 });
  return node('Gather', [shifted, columns], { axis: 3 });
}

/** encoder/pool.ts, for a batch: [images, …] → [images, values]. */
function pooled(node: Node, tensor: GraphValue, { shape, ...pooling }: Readout): GraphValue {
  if (isUnpooled(shape, pooling)) return node('Reshape', [tensor, [-1, sizeOfShape(shape)]]);
  const { channels, positions, isChannelsLast, cells } = cellsOf(shape, pooling);
  // [images, positions, channels]
  const values = isChannelsLast
    ? node('Reshape', [tensor, [-1, positions, channels]])
    : node('Transpose', [node('Reshape', [tensor, [-1, channels, positions]])], { perm: [0, 2, 1] });
  const shares = matrix(cells.length, positions);
  for (const [row, cell] of cells.entries())
    for (const at of cell) shares.data[row * positions + at] = 1 / cell.length;
  const means = node('MatMul', [shares, values]);
  if (pooling.pool !== 'spread') return node('Flatten', [means]);
  const gaps = node('Sub', [values, means]);
  const variances = node('MatMul', [shares, node('Mul', [gaps, gaps])]);
  return node('Flatten', [node('Sqrt', [variances])]);
}
