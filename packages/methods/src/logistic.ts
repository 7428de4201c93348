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
  const descent = new Descent(support, penalty, logitsOf, goal);
  const progress = isLong ? reporter?.progress('fitting', 100) : undefined;
  try {
    for (let step = 0, shown = 0; step < MOST_STEPS && descent.step(); step++) {
      const done = Math.max(shown, Math.floor((100 * descent.digits) / goal));
      progress?.advance(done - shown);
      shown = done;
    }
  } finally {
    progress?.finish();
  }
  return weightsOf(descent.mix);
}

/**
 * The weights are always a mix of the rows, so every array here is [way, rows]: a mix, or its logits on the rows.
 * The dot product of two sets of weights is that of one's mix with the other's logits. Logits are linear in the mix,
 * so a step needs `logitsOf` once, however long it searches along its line.
 */
class Descent {
  readonly mix: Float32Array;
  /** By how many powers of ten the gradient has shrunk. */
  digits = 0;
  readonly #logits: Float32Array;
  readonly #probabilities: Float32Array;
  readonly #gradient: Float32Array;
  readonly #direction: Float32Array;
  readonly #directionLogits: Float32Array;
  readonly #shares: readonly number[];
  readonly #labels: readonly number[];
  #lastGradientLogits?: Float32Array;
  #firstSquare = 0;
  #lastSquare = 0;
  #crossEntropy: number;

  constructor(
    support: Pick<SupportSet, 'labels' | 'way'>,
    private readonly penalty: number,
    private readonly logitsOf: (mix: Float32Array) => Float32Array,
    private readonly goal: number,
  ) {
    const { labels, way } = support;
    const sizes = byClass(labels, support).map(({ length }) => length);
    this.#labels = labels;
    this.#shares = labels.map((label) => labels.length / (way * sizes[label]));
    const zeros = () => new Float32Array(way * labels.length);
    [this.mix, this.#logits, this.#gradient] = [zeros(), zeros(), zeros()];
    [this.#direction, this.#directionLogits] = [zeros(), zeros()];
    this.#probabilities = zeros().fill(1 / way);
    this.#crossEntropy = labels.length * Math.log(way);
  }

  /** False once there is no further to go. */
  step(): boolean {
    const gradient = this.#updateGradient();
    const gradientLogits = this.logitsOf(gradient);
    const square = dot(gradient, gradientLogits);
    this.#firstSquare ||= square;
    this.digits = Math.log10(this.#firstSquare / square) / 2;
    if (!(this.digits < this.goal)) return false;

    // Polak and Ribière's rule, which starts afresh when the last direction has nothing to add.
    const last = this.#lastGradientLogits;
    let carried = last ? Math.max(0, (square - dot(gradient, last)) / this.#lastSquare) : 0;
    const [direction, logits] = [this.#direction, this.#directionLogits];
    const lastSlope = dot(gradient, logits);
    if (carried * lastSlope >= square) carried = 0;
    for (let i = 0; i < direction.length; i++) {
      direction[i] = carried * direction[i] - gradient[i];
      logits[i] = carried * logits[i] - gradientLogits[i];
    }
    [this.#lastGradientLogits, this.#lastSquare] = [gradientLogits, square];
    return this.#advance(carried * lastSlope - square);
  }

  #updateGradient(): Float32Array {
    const [gradient, probabilities, shares] = [this.#gradient, this.#probabilities, this.#shares];
    const { mix, penalty } = this;
    for (let at = 0; at < gradient.length; ) {
      for (let i = 0; i < shares.length; i++, at++)
        gradient[at] = shares[i] * probabilities[at] + penalty * mix[at];
    }
    for (const [i, label] of this.#labels.entries()) gradient[label * shares.length + i] -= shares[i];
    return gradient;
  }

  /** Takes Newton's step along the direction, halved until the loss falls enough. */
  #advance(slope: number): boolean {
    const [direction, along, logits] = [this.#direction, this.#directionLogits, this.#logits];
    const { mix, penalty } = this;
    const [outward, square] = [dot(mix, along), dot(direction, along)];
    let length = -slope / (this.#variance() + penalty * square);
    for (let halvings = 0; halvings < 20; halvings++, length /= 2) {
      const crossEntropy = this.#softmaxAt(length);
      const change = crossEntropy - this.#crossEntropy + penalty * length * (outward + (length * square) / 2);
      if (!(change <= 0.25 * length * slope)) continue;
      for (let i = 0; i < mix.length; i++) {
        mix[i] += length * direction[i];
        logits[i] += length * along[i];
      }
      this.#crossEntropy = crossEntropy;
      return true;
    }
    return false;
  }

  /** The cross-entropy's curvature along the direction: the variance of its logits under each row's softmax. */
  #variance(): number {
    const [along, probabilities, shares] = [this.#directionLogits, this.#probabilities, this.#shares];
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

  /** Sets the probabilities to those this far along the direction, and returns the cross-entropy there. */
  #softmaxAt(length: number): number {
    const [logits, along, odds, shares] = [
      this.#logits,
      this.#directionLogits,
      this.#probabilities,
      this.#shares,
    ];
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
    return totals.reduce((sum, total, i) => sum + shares[i] * Math.log(total), 0);
  }
}
