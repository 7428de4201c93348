// What ingredients.ts and combine.ts do to a query, as ONNX operators.
import {
  type BinaryClassifier,
  classMeans,
  type GraphValue,
  type GraphWriter,
  InputError,
  rowsOf,
  type SupportSet,
  type Vector,
} from '@fewfold/core/toolkit';
import { type Branch, type Ingredient, metricOf, type Step } from './ingredients.js';

/** [images, way] for each ingredient, in the order of `ingredientsOf`. */
export function ingredientScores(
  graph: GraphWriter,
  tree: readonly Branch[],
  embeddings: GraphValue,
  support: SupportSet,
  shotsOf: (ingredient: Ingredient) => readonly Vector[],
): GraphValue[] {
  return tree.flatMap(({ step, ingredient, next = [] }) => {
    const vectors = applied(graph, step, embeddings);
    const later = ingredientScores(graph, next, vectors, support, shotsOf);
    if (!ingredient) return later;
    const means = classMeans(shotsOf(ingredient), support);
    const scores =
      ingredient.kind === 'hubness'
        ? graph.node('Sub', [vectors, Float32Array.from(means, (mean) => mean[0])])
        : graph.similarity(vectors, means, metricOf(ingredient));
    return [scores, ...later];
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

/** `weightedSum`, or with a pair classifier, `pairLogits` of `pairFeatures`. */
export function combined(
  graph: GraphWriter,
  scores: readonly GraphValue[],
  weights: readonly number[],
  learner?: { readonly classifier: BinaryClassifier; readonly scale: number },
): GraphValue {
  const { node } = graph;
  const terms = scores.map((each, k) => node('Mul', [each, weights[k]]));
  const sum = node('Sum', terms);
  if (!learner) return sum;
  const columns = [sum, ...scores].map((each) =>
    node('Reshape', [node('Sub', [each, node('ReduceMean', [each, [1]])]), [-1, 1]]),
  );
  const shares = learner.classifier.toGraph?.(graph, node('Concat', columns, { axis: 1 }));
  if (!shares) throw new InputError('it cannot be exported, because its pair classifier has no "toGraph".');
  const logits = node('Log', [node('Div', [node('Add', [shares, 0.005]), node('Sub', [1.005, shares])])]);
  return node('Reshape', [node('Mul', [logits, learner.scale]), node('Shape', [sum])]);
}
