import { type ModelProto, type NodeProto, subgraphsOf, type TensorProto } from './proto.js';

/** The files that hold a model's external weights, each with the least size that it must have. */
export function externalFilesOf(model: ModelProto): Map<string, number> {
  const sizes = new Map<string, number>();
  for (const { location, offset, length = 0 } of externalTensorsOf(model))
    sizes.set(location, Math.max(sizes.get(location) ?? 0, offset + length));
  return sizes;
}

/** Moves a model's external weights into it. */
export function embedWeights(model: ModelProto, files: ReadonlyMap<string, Uint8Array>): void {
  for (const { tensor, location, offset, length } of externalTensorsOf(model)) {
    const rawData = files.get(location)?.subarray(offset, length && offset + length);
    Object.assign(tensor, { rawData, externalData: [], dataLocation: 0 });
  }
}

function externalTensorsOf({ graph, functions = [] }: ModelProto) {
  return [graph, ...functions].flatMap(tensorsOf).flatMap((tensor) => {
    const { location, offset, length } = Object.fromEntries(
      (tensor.externalData ?? []).map(({ key, value }) => [key, value]),
    );
    return location
      ? { tensor, location, offset: Number(offset ?? 0), length: Number(length) || undefined }
      : [];
  });
}

function tensorsOf(graph: { node: NodeProto[]; initializer?: TensorProto[] }): TensorProto[] {
  const inNodes = graph.node.flatMap((node) => [
    ...node.attribute.flatMap(({ t, tensors = [] }) => (t ? [t, ...tensors] : tensors)),
    ...subgraphsOf(node).flatMap(tensorsOf),
  ]);
  return [...inNodes, ...(graph.initializer ?? [])];
}
