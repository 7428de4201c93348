import { type GraphProto, type ModelProto, type NodeProto, subgraphsOf } from './proto.js';

/** Every tensor that a node of the graph makes. */
export function tensorsIn({ node }: GraphProto): string[] {
  return node.flatMap(({ output }) => output.filter(Boolean));
}

/** The model with these tensors as its outputs, and without the nodes, weights and inputs that they do not need. */
export function cutModel(model: ModelProto, outputs: readonly string[]): ModelProto {
  const { graph } = model;
  const needed = new Set(outputs);
  const kept: NodeProto[] = [];
  for (const node of graph.node.toReversed()) {
    if (!node.output.some((name) => name && needed.has(name))) continue;
    for (const name of [...readsOf(node), ...node.output]) needed.add(name);
    kept.push(node);
  }
  const isNeeded = ({ name = '' }: { name?: string }) => needed.has(name);
  return {
    ...model,
    graph: {
      ...graph,
      node: kept.reverse(),
      initializer: graph.initializer.filter(isNeeded),
      input: graph.input.filter(isNeeded),
      // A runtime infers the type of an output that has none.
      output: outputs.map((name) => graph.output.find((each) => each.name === name) ?? { name }),
      valueInfo: graph.valueInfo?.filter((each) => isNeeded(each) && !outputs.includes(each.name)),
    },
  };
}

/** A branch or a loop reads tensors of the graph around it without listing them. */
export function readsOf(node: NodeProto): string[] {
  const inside = subgraphsOf(node).flatMap((graph) => [
    ...graph.node.flatMap(readsOf),
    ...graph.output.map(({ name }) => name),
  ]);
  return [...node.input, ...inside].filter(Boolean);
}
