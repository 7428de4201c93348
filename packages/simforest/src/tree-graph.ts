import type { GraphValue, GraphWriter } from '@fewfold/core/toolkit';
import type { Trees } from './trees.js';

/** The trees as one TreeEnsembleRegressor, which splits on the same bins: [rows, features] → [rows, 1]. */
export function treesInGraph({ node }: GraphWriter, rows: GraphValue, model: Trees): GraphValue {
  const nodes = model.trees.flatMap((words, tree) =>
    Array.from({ length: words.length / 2 }, (_, id) => ({
      tree,
      id,
      word: words[2 * id],
      step: words[2 * id + 1],
    })),
  );
  const leaves = nodes.filter(({ step }) => step === 0);
  const bins = node('Round', [node('Mul', [node('Sub', [rows, model.grid.lows]), model.grid.scales])]);
  const sums = node('ai.onnx.ml.TreeEnsembleRegressor', [bins], {
    n_targets: 1,
    nodes_treeids: nodes.map(({ tree }) => tree),
    nodes_nodeids: nodes.map(({ id }) => id),
    nodes_modes: nodes.map(({ step }) => (step ? 'BRANCH_LT' : 'LEAF')),
    nodes_featureids: nodes.map(({ word, step }) => step && word >> 8),
    nodes_values: Float32Array.from(nodes, ({ word, step }) => step && word & 255),
    nodes_truenodeids: nodes.map(({ id, step }) => step && id + step),
    nodes_falsenodeids: nodes.map(({ id, step }) => step && id + step + 1),
    target_treeids: leaves.map(({ tree }) => tree),
    target_nodeids: leaves.map(({ id }) => id),
    target_ids: leaves.map(() => 0),
    target_weights: Float32Array.from(leaves, ({ word }) => word),
  });
  const shares = node('Div', [sums, model.divisor]);
  return model.link === 'identity' ? shares : node('Sigmoid', [shares]);
}
