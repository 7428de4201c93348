import {
  argmax,
  type FusionRule,
  type GraphValue,
  type GraphWriter,
  logitsInGraph,
  logitsOf,
  type Matrix,
  type MemberScores,
  matrix,
  softmaxRows,
  type ValidationEpisode,
} from '@fewfold/core';
import { weigh } from './weigh.js';

/** A softmax over the weighted sum of the members' logits, with weights of greatest likelihood on `val`. */
export const calibratedFusion: FusionRule = {
  fit(episodes) {
    const { weights } = weigh(episodes);
    const baselineOnly = episodes.map(({ members, labels }) => ({ members: members.slice(0, 1), labels }));
    if (countRight(episodes, weights) >= countRight(baselineOnly, [1])) return weights;
    // Likelihood is not accuracy. Where the two disagree, the user is better off with the baseline as it was.
    const [alone] = weigh(baselineOnly).weights;
    return weights.map((_, member) => (member === 0 ? alone || 1 : 0));
  },
  fuse: (members, weights) => softmaxRows(weightedLogits(members, weights)),
  toGraph: weightedInGraph,
};

export function weightedInGraph(
  graph: GraphWriter,
  members: readonly MemberScores<GraphValue>[],
  weights: readonly number[],
): GraphValue {
  const terms = members.map((member, m) => graph.node('Mul', [logitsInGraph(graph, member), weights[m]]));
  return graph.node('Softmax', [graph.node('Sum', terms)]);
}

function weightedLogits(members: readonly MemberScores[], weights: readonly number[]): Matrix {
  const { rows, cols } = members[0].scores;
  const sum = matrix(rows, cols);
  members.forEach((member, m) => {
    const { data } = logitsOf(member);
    // Rows are taken from their first entry, so that a large common offset costs no precision.
    for (let start = 0; start < data.length; start += cols) {
      for (let i = start; i < start + cols; i++) sum.data[i] += weights[m] * (data[i] - data[start]);
    }
  });
  return sum;
}

function countRight(episodes: readonly ValidationEpisode[], weights: readonly number[]): number {
  let right = 0;
  for (const { members, labels } of episodes) {
    const logits = weightedLogits(members, weights);
    for (let row = 0; row < labels.length; row++) if (argmax(logits, row) === labels[row]) right++;
  }
  return right;
}
