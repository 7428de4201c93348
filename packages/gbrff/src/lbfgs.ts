// L-BFGS with a Wolfe line search (Nocedal and Wright, Numerical Optimization, algorithm 7.4).

/** Returns the value at a point, and writes the gradient there. */
export type Objective = (point: Float64Array, gradient: Float64Array) => number;

/** The authors' budget. It is part of the method: stopping early keeps a weak learner weak. */
const ITERATIONS = 10;
const TRIALS = 20;
const FLAT_GRADIENT = 1e-5;
/** Objectives are near 1 and computed in float32, so a smaller gain is rounding. */
const FLAT_VALUE = 1e-7;

/** A minimiser for points of one size. It keeps its buffers, since a fit calls it in every round. */
export class Lbfgs {
  readonly #gradient: Float64Array;
  readonly #direction: Float64Array;
  readonly #trial: Float64Array;
  readonly #trialGradient: Float64Array;
  /** Each earlier step s, the change y of the gradient over it, s · y, and scratch for the two-loop recursion. */
  readonly #history: { s: Float64Array; y: Float64Array; sy: number; share: number }[];

  constructor(size: number) {
    const vector = () => new Float64Array(size);
    this.#gradient = vector();
    this.#direction = vector();
    this.#trial = vector();
    this.#trialGradient = vector();
    this.#history = Array.from({ length: ITERATIONS }, () => ({ s: vector(), y: vector(), sy: 0, share: 0 }));
  }

  /** Moves `point` downhill in place. It never ends above its start. */
  minimise(objective: Objective, point: Float64Array): void {
    const gradient = this.#gradient;
    let value = objective(point, gradient);
    for (let known = 0; known < ITERATIONS && largest(gradient) > FLAT_GRADIENT; known++) {
      this.#chooseDirection(known);
      const next = this.#search(objective, point, value);
      if (!(next < value)) return;
      const last = this.#history[known];
      for (let i = 0; i < point.length; i++) {
        last.s[i] = this.#trial[i] - point[i];
        last.y[i] = this.#trialGradient[i] - gradient[i];
        point[i] = this.#trial[i];
        gradient[i] = this.#trialGradient[i];
      }
      last.sy = dot(last.s, last.y);
      if (value - next < FLAT_VALUE || !(last.sy > 0)) return;
      value = next;
    }
  }

  /** −H · gradient, by the two-loop recursion. The first direction has length 1. */
  #chooseDirection(known: number): void {
    const direction = this.#direction;
    const history = this.#history;
    for (let i = 0; i < direction.length; i++) direction[i] = -this.#gradient[i];
    for (let k = known - 1; k >= 0; k--) {
      history[k].share = dot(history[k].s, direction) / history[k].sy;
      addScaled(direction, -history[k].share, history[k].y);
    }
    const last = known > 0 ? history[known - 1] : undefined;
    const scale = last ? last.sy / dot(last.y, last.y) : 1 / Math.sqrt(dot(direction, direction));
    for (let i = 0; i < direction.length; i++) direction[i] *= scale;
    for (let k = 0; k < known; k++) {
      const { s, y, sy, share } = history[k];
      addScaled(direction, share - dot(y, direction) / sy, s);
    }
  }

  /** Leaves its last trial in `#trial`, and returns the value there. */
  #search(objective: Objective, point: Float64Array, start: number): number {
    const direction = this.#direction;
    const trial = this.#trial;
    const startSlope = dot(this.#gradient, direction);
    let low = { step: 0, value: start, slope: startSlope };
    let high = Number.POSITIVE_INFINITY;
    let value = start;
    for (let step = 1, tries = 0; tries < TRIALS; tries++) {
      for (let i = 0; i < point.length; i++) trial[i] = point[i] + step * direction[i];
      value = objective(trial, this.#trialGradient);
      const slope = dot(this.#trialGradient, direction);
      if (!(value <= start + 1e-4 * step * startSlope)) {
        // Too far: go to the bottom of the parabola through what is known, but not to either end.
        const width = step - low.step;
        if (-low.slope * width < FLAT_VALUE) break;
        const share = (-low.slope * width) / (2 * (value - low.value - low.slope * width));
        high = step;
        step = low.step + width * (share > 0.1 ? Math.min(share, 0.5) : 0.1);
      } else if (slope < 0.9 * startSlope) {
        low = { step, value, slope };
        step = Math.min(4 * step, (step + high) / 2);
      } else break;
    }
    return value;
  }
}

function dot(a: Float64Array, b: Float64Array): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

function addScaled(target: Float64Array, factor: number, vector: Float64Array): void {
  for (let i = 0; i < target.length; i++) target[i] += factor * vector[i];
}

function largest(vector: Float64Array): number {
  let most = 0;
  for (let i = 0; i < vector.length; i++) most = Math.max(most, Math.abs(vector[i]));
  return most;
}
