import { type ModelProto, type NodeProto, subgraphsOf, type TensorProto } from './proto.js';

/** The files that hold a model's external weights, each with the least size that it must have. */
export function externalFilesOf({ graph, functions = [] }: ModelProto): Map<string, number> {
  const sizes = new Map<string, number>();
  for (const { externalData = [] } of [graph, ...functions].flatMap(tensorsOf)) {
    const {
      location,
      offset = 0,
      length = 0,
    } = Object.fromEntries(externalData.map(({ key, value }) => [key, value]));
    if (location) sizes.set(location, Math.max(sizes.get(location) ?? 0, Number(offset) + Number(length)));
  }
  return sizes;
}

function tensorsOf(graph: { node: NodeProto[]; initializer?: TensorProto[] }): TensorProto[] {
  const inNodes = graph.node.flatMap((node) => [
    ...node.attribute.flatMap(({ t, tensors = [] }) => (t ? [t, ...tensors] : tensors)),
    ...subgraphsOf(node).flatMap(tensorsOf),
  ]);
  return [...inNodes, ...(graph.initializer ?? [])];
}
