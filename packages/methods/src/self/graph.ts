// What ingredients.ts and combine.ts do to a query, as ONNX operators.
import { type GraphValue, type GraphWriter, InputError, logitsInGraph, rowsOf } from '@fewfold/core/toolkit';
import type { Stacker } from './combine.js';
import type { Branch, Step } from './ingredients.js';

/** `describe`: [images, values] for each ingredient. */
export function describeInGraph(
  graph: GraphWriter,
  tree: readonly Branch[],
  embeddings: GraphValue,
): GraphValue[] {
  return tree.flatMap(({ step, ingredient, next = [] }) => {
    const vectors = applied(graph, step, embeddings);
    return [...(ingredient ? [vectors] : []), ...describeInGraph(graph, next, vectors)];
  });
}

function applied({ node, similarity, unit }: GraphWriter, step: Step, vectors: GraphValue): GraphValue {
  switch (step.op) {
    case 'slice':
      return node('Slice', [vectors, [step.start], [step.end], [1]]);
    case 'normalise': {
      const roots = node('Mul', [node('Sign', [vectors]), node('Sqrt', [node('Abs', [vectors])])]);
      return unit(step.root ? roots : vectors, step.centre);
    }
    case 'whiten':
      return unit(similarity(vectors, rowsOf(step.whitener), { distance: 'dot' }));
    case 'profile': {
      const metric = { distance: 'cosine', temperature: 1 / step.sharpness } as const;
      const shares = node('Softmax', [similarity(vectors, rowsOf(step.classes), metric)]);
      return unit(node('Sqrt', [shares]), step.centre);
    }
    case 'hubness':
      // Only a class's hubness is scored, so a query's is left at zero.
      return node('Mul', [node('Slice', [vectors, [0], [1], [1]]), 0]);
  }
}

export function combineInGraph(
  graph: GraphWriter,
  scores: readonly GraphValue[],
  weights: readonly number[],
  stacker?: Stacker,
): GraphValue {
  const { node } = graph;
  const terms = scores.map((each, k) => node('Mul', [each, weights[k]]));
  const sum = node('Sum', terms);
  if (!stacker) return sum;
  const columns = [sum, ...scores].map((each) =>
    node('Reshape', [node('Sub', [each, node('ReduceMean', [each, [1]])]), [-1, 1]]),
  );
  const shares = stacker.classifier.toGraph?.(graph, node('Concat', columns, { axis: 1 }));
  if (!shares) throw new InputError('it cannot be exported, because its pair classifier has no "toGraph".');
  const logits = logitsInGraph(graph, { kind: 'similarities', scores: shares });
  return node('Reshape', [node('Mul', [logits, stacker.scale]), node('Shape', [sum])]);
}
