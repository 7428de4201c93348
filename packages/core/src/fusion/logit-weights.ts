// Finds w ≥ 0 that maximises the likelihood of softmax(Σ_m w_m · logits_m). The problem is convex and has a
// handful of unknowns, so Newton's method on the weights that are free to move ends in a few steps.
import { flatten } from '../episodes/episodes.js';
import type { Matrix } from '../numeric/matrix.js';

export interface LabelledLogits {
  /** One [queries, way] matrix per member. */
  readonly logits: readonly Matrix[];
  readonly labels: readonly number[];
}

/** Each query's logits as [way, members], less those of its true class, with each member at unit spread. */
interface Margins {
  readonly members: number;
  readonly ways: number[];
  readonly values: Float64Array;
  readonly spreads: number[];
}

/** On the summed loss, so that it holds back a fit on ten queries and hardly touches one on ten thousand. */
const RIDGE = 0.05;

/** `loss` is the mean negative log-likelihood at `weights`, with the ridge. */
export function fitLogitWeights(episodes: readonly LabelledLogits[]): { weights: number[]; loss: number } {
  const margins = marginsOf(episodes);
  let weights = margins.spreads.map(() => 0);
  let here = evaluate(margins, weights);
  for (let iteration = 0; iteration < 50; iteration++) {
    const step = newtonStep(weights, here.gradient, here.hessian);
    const promised = -step.reduce((sum, value, m) => sum + value * here.gradient[m], 0);
    if (promised < 1e-9 * margins.ways.length) break;
    for (let length = 1; length > 1e-6; length /= 2) {
      const candidate = weights.map((weight, m) => Math.max(0, weight + length * step[m]));
      const there = evaluate(margins, candidate);
      if (there.loss >= here.loss) continue;
      [weights, here] = [candidate, there];
      break;
    }
  }
  return {
    weights: weights.map((weight, m) => weight / margins.spreads[m]),
    loss: here.loss / margins.ways.length,
  };
}

function marginsOf(episodes: readonly LabelledLogits[]): Margins {
  const members = episodes[0].logits.length;
  const ways = flatten(episodes.map(({ logits, labels }) => labels.map(() => logits[0].cols)));
  const values = new Float64Array(members * ways.reduce((sum, way) => sum + way, 0));
  const spreads = episodes[0].logits.map((_, m) => {
    let [at, squares] = [m, 0];
    for (const { logits, labels } of episodes) {
      const { cols, data } = logits[m];
      for (let row = 0; row < labels.length; row++) {
        const truth = data[row * cols + labels[row]];
        for (let col = 0; col < cols; col++, at += members) {
          values[at] = data[row * cols + col] - truth;
          squares += values[at] ** 2;
        }
      }
    }
    return Math.sqrt((squares * members) / values.length) || 1;
  });
  for (let at = 0; at < values.length; ) for (let m = 0; m < members; m++) values[at++] /= spreads[m];
  return { members, ways, values, spreads };
}

/** The gradient is the mean margin under each query's softmax, and the Hessian is its covariance. */
function evaluate({ members, ways, values }: Margins, weights: readonly number[]) {
  let loss = weights.reduce((sum, weight) => sum + (RIDGE * weight ** 2) / 2, 0);
  const gradient = Float64Array.from(weights, (weight) => RIDGE * weight);
  const hessian = weights.map((_, m) => Float64Array.from(weights, (_, n) => (m === n ? RIDGE : 0)));
  const odds = new Float64Array(ways.reduce((most, way) => Math.max(most, way), 0));
  const mean = new Float64Array(members);
  let start = 0;
  for (const way of ways) {
    let top = 0;
    for (let col = 0; col < way; col++) {
      let logit = 0;
      for (let m = 0; m < members; m++) logit += weights[m] * values[start + col * members + m];
      odds[col] = logit;
      if (logit > top) top = logit;
    }
    let total = 0;
    for (let col = 0; col < way; col++) {
      odds[col] = Math.exp(odds[col] - top);
      total += odds[col];
    }
    loss += top + Math.log(total);
    for (let m = 0; m < members; m++) mean[m] = 0;
    for (let col = 0; col < way; col++, start += members) {
      for (let m = 0; m < members; m++) {
        const weighted = (odds[col] / total) * values[start + m];
        mean[m] += weighted;
        for (let n = 0; n <= m; n++) hessian[m][n] += weighted * values[start + n];
      }
    }
    for (let m = 0; m < members; m++) {
      gradient[m] += mean[m];
      for (let n = 0; n <= m; n++) hessian[m][n] -= mean[m] * mean[n];
    }
  }
  return { loss, gradient, hessian };
}

/** Minimises the quadratic model over steps that keep w ≥ 0, by coordinate descent. `hessian` is its lower half. */
function newtonStep(weights: readonly number[], gradient: Float64Array, hessian: Float64Array[]): number[] {
  const step = weights.map(() => 0);
  for (let sweep = 0; sweep < 2000; sweep++) {
    let moved = 0;
    for (let m = 0; m < step.length; m++) {
      let slope = gradient[m];
      for (let n = 0; n < step.length; n++) slope += hessian[Math.max(m, n)][Math.min(m, n)] * step[n];
      const next = Math.max(-weights[m], step[m] - slope / hessian[m][m]);
      moved += Math.abs(next - step[m]);
      step[m] = next;
    }
    if (moved < 1e-10) break;
  }
  return step;
}
