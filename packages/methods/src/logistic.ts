import { byClass, type Reporter, rowsOf, type SupportSet, type Vector } from '@fewfold/core/toolkit';
import { columnsOf, dot, product } from './products.js';

/** The fit ends when the gradient has shrunk by this many powers of ten. A long one spares the last. */
const DIGITS = { short: 4, long: 3 };
const MOST_STEPS = 500;
/** A fit with fewer products than this in a step is over before a bar could be read. */
const LONG_STEP = 1e8;

/**
 * Multinomial logistic regression with no intercept, by conjugate gradients. It minimises
 * Σ_i share_i · crossEntropy_i + penalty/2 · ‖W‖², where the shares give every class the same total weight.
 * Returns one row of weights per class.
 */
export function fitLogistic(
  rows: readonly Vector[],
  support: Pick<SupportSet, 'labels' | 'way'>,
  penalty: number,
  reporter?: Reporter,
): Vector[] {
  const [count, width, way] = [rows.length, rows[0].length, support.way];
  const columns = columnsOf(rows);
  const byRow = (data: Float32Array) => rowsOf({ rows: way, cols: count, data });
  const weightsOf = (mix: Float32Array) => rowsOf(product(byRow(mix), columns));
  const gram = count < width ? rowsOf(product(rows, rows)) : undefined;
  const logitsOf = (mix: Float32Array) =>
    (gram ? product(byRow(mix), gram) : product(weightsOf(mix), rows)).data;

  const isLong = count * width * way > LONG_STEP;
  const goal = isLong ? DIGITS.long : DIGITS.short;
  const progress = isLong ? reporter?.progress('fitting', 100) : undefined;
  const mix = new Float32Array(way * count);
  let shown = 0;
  try {
    for (const digits of descend(mix, new CrossEntropy(support), penalty, logitsOf)) {
      if (!(digits < goal)) break;
      const done = Math.max(shown, Math.floor((100 * digits) / goal));
      progress?.advance(done - shown);
      shown = done;
    }
  } finally {
    progress?.finish();
  }
  return weightsOf(mix);
}

/**
 * Moves `mix` downhill from zero. Before each step, it yields by how many powers of ten the gradient has shrunk.
 *
 * The weights are always a mix of the rows, so every array here is [way, rows]: a mix, or its logits on the rows.
 * The dot product of two sets of weights is that of one's mix with the other's logits. Logits are linear in the mix,
 * so a step needs `logitsOf` once, however long it searches along its line.
 */
function* descend(
  mix: Float32Array,
  loss: CrossEntropy,
  penalty: number,
  logitsOf: (mix: Float32Array) => Float32Array,
): Generator<number> {
  const [logits, gradient, direction, along] = Array.from({ length: 4 }, () => new Float32Array(mix.length));
  let last: { logits: Float32Array; square: number } | undefined;
  let firstSquare = 0;
  for (let step = 0; step < MOST_STEPS; step++) {
    loss.writeGradient(gradient, mix, penalty);
    const gradientLogits = logitsOf(gradient);
    const square = dot(gradient, gradientLogits);
    firstSquare ||= square;
    yield Math.log10(firstSquare / square) / 2;

    // Polak and Ribière's rule, which starts afresh when the last direction has nothing to add.
    let carried = last ? Math.max(0, (square - dot(gradient, last.logits)) / last.square) : 0;
    const lastSlope = dot(gradient, along);
    if (carried * lastSlope >= square) carried = 0;
    for (let i = 0; i < direction.length; i++) {
      direction[i] = carried * direction[i] - gradient[i];
      along[i] = carried * along[i] - gradientLogits[i];
    }
    last = { logits: gradientLogits, square };

    // Newton's step along the direction, halved until the loss falls enough.
    const [slope, start] = [carried * lastSlope - square, loss.value];
    const [outward, squaredNorm] = [dot(mix, along), dot(direction, along)];
    let length = -slope / (loss.curvature(along) + penalty * squaredNorm);
    for (let tries = 1; ; tries++, length /= 2) {
      loss.moveTo(logits, along, length);
      const change = loss.value - start + penalty * length * (outward + (length * squaredNorm) / 2);
      if (change <= 0.25 * length * slope) break;
      if (tries === 20) return;
    }
    for (let i = 0; i < mix.length; i++) {
      mix[i] += length * direction[i];
      logits[i] += length * along[i];
    }
  }
}

/** The loss without its penalty, at logits of [way, rows] that start at zero. */
class CrossEntropy {
  value: number;
  readonly #probabilities: Float32Array;
  readonly #shares: readonly number[];
  readonly #labels: readonly number[];

  constructor(support: Pick<SupportSet, 'labels' | 'way'>) {
    const { labels, way } = support;
    const sizes = byClass(labels, support).map(({ length }) => length);
    this.#labels = labels;
    this.#shares = labels.map((label) => labels.length / (way * sizes[label]));
    this.#probabilities = new Float32Array(way * labels.length).fill(1 / way);
    this.value = labels.length * Math.log(way);
  }

  writeGradient(gradient: Float32Array, mix: Float32Array, penalty: number): void {
    const [probabilities, shares] = [this.#probabilities, this.#shares];
    for (let at = 0; at < gradient.length; ) {
      for (let i = 0; i < shares.length; i++, at++)
        gradient[at] = shares[i] * probabilities[at] + penalty * mix[at];
    }
    for (const [i, label] of this.#labels.entries()) gradient[label * shares.length + i] -= shares[i];
  }

  /** Along a direction, it is the variance of that direction's logits under each row's softmax. */
  curvature(along: Float32Array): number {
    const [probabilities, shares] = [this.#probabilities, this.#shares];
    const means = new Float64Array(shares.length);
    let sum = 0;
    for (let at = 0; at < along.length; ) {
      for (let i = 0; i < shares.length; i++, at++) {
        means[i] += probabilities[at] * along[at];
        sum += shares[i] * probabilities[at] * along[at] * along[at];
      }
    }
    return means.reduce((rest, mean, i) => rest - shares[i] * mean * mean, sum);
  }

  /** Sets the value and the probabilities to those at `logits + length · along`. */
  moveTo(logits: Float32Array, along: Float32Array, length: number): void {
    const [odds, shares] = [this.#probabilities, this.#shares];
    const count = shares.length;
    // Odds are taken against the row's own class. A step that makes them overflow is too long anyway.
    const own = Float64Array.from(
      this.#labels,
      (label, i) => logits[label * count + i] + length * along[label * count + i],
    );
    const totals = new Float64Array(count);
    for (let at = 0; at < odds.length; ) {
      for (let i = 0; i < count; i++, at++) {
        const value = Math.exp(Math.min(80, logits[at] + length * along[at] - own[i]));
        odds[at] = value;
        totals[i] += value;
      }
    }
    for (let at = 0; at < odds.length; ) for (let i = 0; i < count; i++, at++) odds[at] /= totals[i];
    this.value = totals.reduce((sum, total, i) => sum + shares[i] * Math.log(total), 0);
  }
}
