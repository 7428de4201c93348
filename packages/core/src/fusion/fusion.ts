import type { GraphValue, GraphWriter } from '../graph-writer.js';
import { argmax, type Matrix, matrix, softmaxRows } from '../numeric/matrix.js';
import type { FusionRule, MemberScores, ValidationEpisode } from '../plugin.js';
import { fitLogitWeights } from './logit-weights.js';

/** The SimForest paper's rule: the members' mean, with softmax applied to logits only. */
export const meanFusion: FusionRule = {
  fuse(members) {
    const { rows, cols } = members[0].scores;
    const sum = matrix(rows, cols);
    for (const { kind, scores } of members) {
      const { data } = kind === 'logits' ? softmaxRows(scores) : scores;
      for (let i = 0; i < data.length; i++) sum.data[i] += data[i];
    }
    return normalizeRows(sum);
  },
  toGraph: meanInGraph,
};

/** A softmax over the weighted sum of the members' logits, with weights of greatest likelihood on `val`. */
export const calibratedFusion: FusionRule = {
  fit(episodes) {
    const weights = fitWeights(episodes);
    const baselineOnly = episodes.map(({ members, labels }) => ({ members: members.slice(0, 1), labels }));
    if (countRight(episodes, weights) >= countRight(baselineOnly, [1])) return weights;
    // Likelihood is not accuracy. Where the two disagree, the user is better off with the baseline as it was.
    const [alone] = fitWeights(baselineOnly);
    return weights.map((_, member) => (member === 0 ? alone || 1 : 0));
  },
  fuse: (members, weights) => softmaxRows(weightedLogits(members, weights)),
  toGraph: weightedInGraph,
};

/** Scores of any kind on the scale of logits. The margins keep a 0 or a 1 finite. */
export function logitsOf({ kind, scores }: MemberScores): Matrix {
  if (kind === 'logits') return scores;
  const logits = matrix(scores.rows, scores.cols);
  for (let i = 0; i < logits.data.length; i++) {
    const s = scores.data[i];
    logits.data[i] = Math.log(kind === 'probabilities' ? Math.max(s, 1e-12) : (s + 0.005) / (1.005 - s));
  }
  return logits;
}

/** Scores of any kind as rows that sum to 1, with no calibration. */
export function probabilitiesOf(member: MemberScores): Matrix {
  return meanFusion.fuse([member], []);
}

export function meanInGraph({ node }: GraphWriter, members: readonly MemberScores<GraphValue>[]): GraphValue {
  const shares = members.map(({ kind, scores }) => (kind === 'logits' ? node('Softmax', [scores]) : scores));
  // The tiny term makes a row of zeros uniform.
  const sum = node('Sum', [...shares, 1e-30]);
  return node('Div', [sum, node('ReduceSum', [sum, [1]])]);
}

export function weightedInGraph(
  { node }: GraphWriter,
  members: readonly MemberScores<GraphValue>[],
  weights: readonly number[],
): GraphValue {
  const logits = members.map(({ kind, scores }) => {
    if (kind === 'logits') return node('Sub', [scores, node('ReduceMax', [scores, [1]])]);
    if (kind === 'probabilities') return node('Log', [node('Max', [scores, 1e-12])]);
    return node('Log', [node('Div', [node('Add', [scores, 0.005]), node('Sub', [1.005, scores])])]);
  });
  return node('Softmax', [
    node(
      'Sum',
      logits.map((each, m) => node('Mul', [each, weights[m]])),
    ),
  ]);
}

export function fitWeights(episodes: readonly ValidationEpisode[]): number[] {
  return fitLogitWeights(episodes.map(({ members, labels }) => ({ logits: members.map(logitsOf), labels })))
    .weights;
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

function normalizeRows(scores: Matrix): Matrix {
  const { cols, data } = scores;
  for (let start = 0; start < data.length; start += cols) {
    let total = 0;
    for (let i = start; i < start + cols; i++) total += data[i];
    for (let i = start; i < start + cols; i++) data[i] = total > 0 ? data[i] / total : 1 / cols;
  }
  return scores;
}
