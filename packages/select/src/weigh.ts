// Finds w ≥ 0 that maximises the likelihood of softmax(Σ_m w_m · logits_m). The problem is convex and has a
// handful of unknowns, so Newton's method on the weights that are free to move ends in a few steps.
import { logitsOf, type Matrix, scratch, type ValidationEpisode } from '@fewfold/core';

export interface LabelledLogits {
  /** One [queries, way] matrix per member. */
  readonly logits: readonly Matrix[];
  readonly labels: readonly number[];
}

/** Each query's logits less those of its true class, with each member at unit spread. */
interface Margins {
  /** The values are [queries, way, members]. */
  readonly episodes: readonly { readonly way: number; readonly values: Float64Array }[];
  readonly queries: number;
  readonly spreads: number[];
}

/** On the summed loss, so that it holds back a fit on ten queries and hardly touches one on ten thousand. */
const RIDGE = 0.05;

/** Weights that are expected before any score is seen. Leaving them costs strength × ‖w − weights‖², summed like the loss. */
export interface Prior {
  readonly weights: readonly number[];
  readonly strength: number;
}

export interface Weighing {
  readonly weights: number[];
  /** The mean negative log-likelihood at those weights, with the penalty. */
  readonly loss: number;
}

/** The prior, for members at unit spread. */
type Penalty = readonly { readonly centre: number; readonly ridge: number }[];

/** `fitLogitWeights`, for scores of any kind. */
export function weigh(episodes: readonly ValidationEpisode[]): Weighing {
  return fitLogitWeights(episodes.map(({ members, labels }) => ({ logits: members.map(logitsOf), labels })));
}

export function fitLogitWeights(episodes: readonly LabelledLogits[], prior?: Prior): Weighing {
  const margins = marginsOf(episodes);
  const penalty = margins.spreads.map((spread, m) =>
    prior
      ? { centre: prior.weights[m] * spread, ridge: (2 * prior.strength) / spread ** 2 }
      : { centre: 0, ridge: RIDGE },
  );
  let weights = penalty.map(({ centre }) => centre);
  let here = evaluate(margins, weights, penalty);
  for (let iteration = 0; iteration < 50; iteration++) {
    const step = newtonStep(weights, here.gradient, here.hessian);
    const promised = -step.reduce((sum, value, m) => sum + value * here.gradient[m], 0);
    if (promised < 1e-9 * margins.queries) break;
    for (let length = 1; length > 1e-6; length /= 2) {
      const candidate = weights.map((weight, m) => Math.max(0, weight + length * step[m]));
      const there = evaluate(margins, candidate, penalty);
      if (there.loss >= here.loss) continue;
      [weights, here] = [candidate, there];
      break;
    }
  }
  return {
    weights: weights.map((weight, m) => weight / margins.spreads[m]),
    loss: here.loss / margins.queries,
  };
}

function marginsOf(all: readonly LabelledLogits[]): Margins {
  const members = all[0].logits.length;
  const squares = new Float64Array(members);
  const episodes = all.map(({ logits, labels }) => {
    const way = logits[0].cols;
    const values = new Float64Array(labels.length * way * members);
    for (let m = 0; m < members; m++) {
      const { data } = logits[m];
      let sum = squares[m];
      for (let row = 0, at = m; row < labels.length; row++) {
        for (let col = 0; col < way; col++, at += members) {
          values[at] = data[row * way + col] - data[row * way + labels[row]];
          sum += values[at] ** 2;
        }
      }
      squares[m] = sum;
    }
    return { way, values };
  });
  const count = episodes.reduce((sum, { values }) => sum + values.length, 0);
  const spreads = Array.from(squares, (sum) => Math.sqrt((sum * members) / count) || 1);
  for (const { values } of episodes) {
    for (let at = 0; at < values.length; ) for (let m = 0; m < members; m++) values[at++] /= spreads[m];
  }
  return { episodes, queries: all.reduce((sum, { labels }) => sum + labels.length, 0), spreads };
}

/** The gradient is the mean margin under each query's softmax, and the Hessian is its covariance. */
function evaluate({ episodes }: Margins, weights: readonly number[], penalty: Penalty) {
  const members = weights.length;
  const most = episodes.reduce((most, { values }) => Math.max(most, values.length), 0);
  // Places of [weights | mean | gradient | Hessian and a spare | margins | shares].
  const [meanAt, gradientAt, hessianAt] = [members, 2 * members, 3 * members];
  const marginsAt = hessianAt + members ** 2 + 1;
  const sharesAt = marginsAt + most;
  const { kernels, floats } = scratch().reserve(8 * (sharesAt + most / members));
  const heap = new Float64Array(floats.buffer).fill(0, 0, marginsAt);
  let loss = 0;
  for (const [m, weight] of weights.entries()) {
    heap[m] = weight;
    const { centre, ridge } = penalty[m];
    loss += (ridge * (weight - centre) ** 2) / 2;
    heap[gradientAt + m] = ridge * (weight - centre);
    heap[hessianAt + m * members + m] = ridge;
  }
  for (const { way, values } of episodes) {
    const pairs = values.length / members;
    heap.set(values, marginsAt);
    kernels.weigh(8 * marginsAt, pairs, members, 0, 8 * sharesAt);
    loss = toShares(heap.subarray(sharesAt, sharesAt + pairs), way, loss);
    kernels.addMoments(
      8 * marginsAt,
      pairs / way,
      way,
      members,
      8 * sharesAt,
      8 * meanAt,
      8 * gradientAt,
      8 * hessianAt,
    );
  }
  const rowAt = (start: number) => heap.slice(start, start + members);
  return {
    loss,
    gradient: rowAt(gradientAt),
    hessian: weights.map((_, m) => rowAt(hessianAt + m * members)),
  };
}

/** The softmax of each query's margins, in place. It returns `loss` with each query's own added. */
function toShares(logits: Float64Array, way: number, loss: number): number {
  for (let start = 0; start < logits.length; start += way) {
    const end = start + way;
    let top = 0;
    for (let i = start; i < end; i++) if (logits[i] > top) top = logits[i];
    let total = 0;
    for (let i = start; i < end; i++) {
      logits[i] = Math.exp(logits[i] - top);
      total += logits[i];
    }
    for (let i = start; i < end; i++) logits[i] /= total;
    loss += top + Math.log(total);
  }
  return loss;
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
