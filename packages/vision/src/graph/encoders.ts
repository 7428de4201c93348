// Encoders as ONNX operators. Those that share a model and its preprocessing share one run of it, with all their
// views in one batch and all their layers as its outputs.
import { type GraphValue, type GraphWriter, matrix, type View } from '@fewfold/core';
import type { Composer, ModelProto } from '@fewfold/onnx';
import type { Readout } from '../encoder/embed-batch.js';
import type { OnnxEncoder } from '../encoder/encoder.js';
import { isTokens } from '../encoder/pool.js';
import type { PixelPlan } from '../preprocess/plan.js';
import { applyView } from '../preprocess/views.js';
import { pixelsInGraph } from './pixels.js';

type Node = GraphWriter['node'];

/** An encoder whose embeddings the graph knows as `name`. */
export interface Reader {
  readonly name: GraphValue;
  readonly encoder: OnnxEncoder;
  /** The tensors that it reads, with their shapes for one image. */
  readonly parts: readonly (Readout & { readonly shape: readonly number[] })[];
}

/** `readers` all have this model, and the same feed. */
export function writeEncoders(
  composer: Composer,
  images: GraphValue,
  model: ModelProto,
  readers: readonly Reader[],
): void {
  const { node } = composer;
  const { feed, fixedBatch, batchSize } = readers[0].encoder.inspection;
  const pixels = pixelsInGraph(node, images, feed.plan);
  const views = [...new Set(readers.flatMap(({ encoder }) => encoder.request.views))];
  const planes = node(
    'Concat',
    views.map((view) => viewed(node, pixels, view, feed.plan)),
    { axis: 0 },
  );
  const batch = feed.channelsLast ? node('Transpose', [planes], { perm: [0, 2, 3, 1] }) : planes;

  const parts = readers.flatMap((reader) => reader.parts);
  const outputs = [...new Set(parts.map(({ output }) => output))];
  // Dynamic quantisation takes its scale from the whole batch, so each image must have a batch to itself.
  const isQuantised = model.graph.node.some(({ opType }) => opType.startsWith('DynamicQuantize'));
  const all = composer.inBatches(batch, fixedBatch || isQuantised ? batchSize : undefined, (some) => {
    const tensors = composer.inline(model, { [feed.input]: some }, outputs);
    return node(
      'Concat',
      parts.map((part) => pooled(node, tensors[outputs.indexOf(part.output)], part)),
      { axis: 1 },
    );
  });

  const width = readers.reduce((sum, { encoder }) => sum + encoder.width, 0);
  const byView = node('Reshape', [all, [views.length, -1, width]]);
  let start = 0;
  for (const { name, encoder } of readers) {
    const columns = node('Slice', [byView, [start], [start + encoder.width], [2]]);
    const own = node('Gather', [columns, encoder.request.views.map((view) => views.indexOf(view))]);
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
  return node('Gather', [node('Gather', [pixels, rows], { axis: 2 }), columns], { axis: 3 });
}

/** encoder/pool.ts, for a batch: [images, …] → [images, values]. */
function pooled(
  node: Node,
  tensor: GraphValue,
  { pool, layout, shape }: Reader['parts'][number],
): GraphValue {
  const size = shape.reduce((product, length) => product * length, 1);
  if (!pool || pool === 'flatten' || (shape.length < 3 && !isTokens(shape)))
    return node('Reshape', [tensor, [-1, size]]);
  const channelsLast = isTokens(shape) || layout === 'channels-last';
  const [channels, ...map] = channelsLast ? [shape[shape.length - 1], ...shape.slice(0, -1)] : shape;
  // [images, positions, channels]
  const positions = channelsLast
    ? node('Reshape', [tensor, [-1, size / channels, channels]])
    : node('Transpose', [node('Reshape', [tensor, [-1, channels, size / channels]])], { perm: [0, 2, 1] });
  if (pool === 'cls') return node('Gather', [positions, 0n], { axis: 1 });
  if (pool === 'mean') return node('ReduceMean', [positions, [1]], { keepdims: 0 });
  const [height, width] = map;
  const share = (cell: number, place: number, length: number): number => {
    const [from, to] = [Math.floor((cell * length) / pool), Math.ceil(((cell + 1) * length) / pool)];
    return place >= from && place < to ? 1 / (to - from) : 0;
  };
  const cells = matrix(
    pool * pool,
    height * width,
    (cell, at) =>
      share(Math.floor(cell / pool), Math.floor(at / width), height) * share(cell % pool, at % width, width),
  );
  return node('Flatten', [node('MatMul', [cells, positions])]);
}
