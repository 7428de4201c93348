import type { GraphValue, GraphWriter } from '../graph-writer.js';
import { type Matrix, matrix, softmaxRows } from '../numeric/matrix.js';
import type { FusionRule, MemberScores } from '../plugin.js';

/** These keep the logit of a 0 or a 1 finite. */
const [LEAST_PROBABILITY, MARGIN] = [1e-12, 0.005];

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

/** Scores of any kind on the scale of logits. */
export function logitsOf({ kind, scores }: MemberScores): Matrix {
  if (kind === 'logits') return scores;
  const logits = matrix(scores.rows, scores.cols);
  for (let i = 0; i < logits.data.length; i++) {
    const s = scores.data[i];
    logits.data[i] = Math.log(
      kind === 'probabilities' ? Math.max(s, LEAST_PROBABILITY) : (s + MARGIN) / (1 + MARGIN - s),
    );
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

/** `logitsOf`, as ONNX operators. */
export function logitsInGraph({ node }: GraphWriter, { kind, scores }: MemberScores<GraphValue>): GraphValue {
  if (kind === 'logits') return node('Sub', [scores, node('ReduceMax', [scores, [1]])]);
  if (kind === 'probabilities') return node('Log', [node('Max', [scores, LEAST_PROBABILITY])]);
  return node('Log', [node('Div', [node('Add', [scores, MARGIN]), node('Sub', [1 + MARGIN, scores])])]);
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
