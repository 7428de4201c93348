// L-BFGS with a Wolfe line search (Nocedal and Wright, Numerical Optimization, algorithm 7.4).

export interface Evaluation {
  readonly value: number;
  readonly gradient: number[];
}

export type Objective = (point: number[]) => Evaluation;

type Trial = Evaluation & { readonly point: number[] };

/** An earlier step s, the change y of the gradient over it, and s · y. */
type Step = { readonly s: number[]; readonly y: number[]; readonly sy: number };

/** The authors' budget. It is part of the method: stopping early keeps a weak learner weak. */
const ITERATIONS = 10;
const TRIALS = 20;
const FLAT_GRADIENT = 1e-5;
/** Objectives are near 1 and computed in float32, so a smaller gain is rounding. */
const FLAT_VALUE = 1e-7;

/** A point downhill of `start`. It is never above it. */
export function minimise(objective: Objective, start: number[]): number[] {
  const history: Step[] = [];
  let here: Trial = { point: start, ...objective(start) };
  while (history.length < ITERATIONS) {
    if (here.gradient.every((slope) => Math.abs(slope) <= FLAT_GRADIENT)) break;
    const next = search(objective, here, uphillOf(here.gradient, history));
    if (!(next.value < here.value)) break;
    const s = addScaled(next.point.slice(), -1, here.point);
    const y = addScaled(next.gradient.slice(), -1, here.gradient);
    const sy = dot(s, y);
    if (here.value - next.value < FLAT_VALUE || !(sy > 0)) return next.point;
    history.push({ s, y, sy });
    here = next;
  }
  return here.point;
}

/** H · gradient, which points uphill, by the two-loop recursion. The first direction has length 1. */
function uphillOf(gradient: number[], history: readonly Step[]): number[] {
  const direction = gradient.slice();
  const shares = new Array<number>(history.length);
  for (let k = history.length - 1; k >= 0; k--) {
    shares[k] = dot(history[k].s, direction) / history[k].sy;
    addScaled(direction, -shares[k], history[k].y);
  }
  const last = history.at(-1);
  const scale = last ? last.sy / dot(last.y, last.y) : 1 / Math.sqrt(dot(direction, direction));
  for (let i = 0; i < direction.length; i++) direction[i] *= scale;
  for (let k = 0; k < history.length; k++) {
    const { s, y, sy } = history[k];
    addScaled(direction, shares[k] - dot(y, direction) / sy, s);
  }
  return direction;
}

/** Steps against `uphill`, and returns its last trial. */
function search(objective: Objective, start: Trial, uphill: number[]): Trial {
  const startSlope = -dot(start.gradient, uphill);
  let low = { step: 0, value: start.value, slope: startSlope };
  let high = Number.POSITIVE_INFINITY;
  let trial = start;
  for (let step = 1, tries = 0; tries < TRIALS; tries++) {
    const point = addScaled(start.point.slice(), -step, uphill);
    const { value, gradient } = objective(point);
    const slope = -dot(gradient, uphill);
    trial = { point, value, gradient };
    if (!(value <= start.value + 1e-4 * step * startSlope)) {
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
  return trial;
}

function dot(a: number[], b: number[]): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

/** Changes `target`, and returns it. */
function addScaled(target: number[], factor: number, vector: number[]): number[] {
  for (let i = 0; i < target.length; i++) target[i] += factor * vector[i];
  return target;
}
