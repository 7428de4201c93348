// Each loss is Σᵢ [exp(−rᵢ hᵢ) − 1] for some weak learner h. Rows that only fill up a tile have r = 0 and add nothing.
import { clamp, cos, exp, halfTurns, mulAdd, remainder, sin, sumLanes } from './math';
import { accumulate, COLUMN, PROJECTIONS, project, total } from './tiles';

/**
 * h = vector · x, or with `isWave` h = cos(vector · x − phase). Leaves the gradient in the vector in `sums`, which
 * needs room for 4 · cols values.
 */
export function projectionLoss(
  x: usize,
  tiles: usize,
  cols: usize,
  vector: usize,
  isWave: bool,
  phase: f32,
  r: usize,
  sums: usize,
): f64 {
  const one = f32x4.splat(1);
  const shift = f32x4.splat(phase);
  let loss: f64 = 0;
  memory.fill(sums, 0, cols * 16);
  for (let t: usize = 0; t < tiles; t++) {
    inline.always(project(x, cols, vector, 0, PROJECTIONS));
    let part = f32x4.splat(0);
    for (let at: usize = 0; at < COLUMN; at += 16) {
      let h = v128.load(PROJECTIONS + at);
      let fall = f32x4.neg(one); // how fast h falls as the projection grows
      if (isWave) {
        const angle = f32x4.sub(h, shift);
        const turns = halfTurns(angle);
        const rest = remainder(angle, turns);
        h = cos(rest, turns);
        fall = sin(rest, turns);
      }
      const residual = v128.load(r + at);
      const e = exp(f32x4.mul(f32x4.neg(residual), h));
      part = f32x4.add(part, f32x4.sub(e, one));
      v128.store(PROJECTIONS + at, f32x4.mul(f32x4.mul(residual, fall), e));
    }
    loss += sumLanes(part);
    accumulate(x, cols, PROJECTIONS, sums);
    x += cols * COLUMN;
    r += COLUMN;
  }
  total(sums, cols);
  return loss;
}

/**
 * h = cos(z − b), where `x` points at the columns cos z and sin z within tiles of `cols` columns.
 * Leaves the first two derivatives in b in `sums`.
 */
export function phaseLoss(
  x: usize,
  tiles: usize,
  cols: usize,
  cosB: f32,
  sinB: f32,
  r: usize,
  sums: usize,
): f64 {
  const one = f32x4.splat(1);
  const cb = f32x4.splat(cosB);
  const sb = f32x4.splat(sinB);
  let loss = f32x4.splat(0);
  let slope = loss;
  let curvature = loss;
  for (let t: usize = 0; t < tiles; t++) {
    for (let at: usize = 0; at < COLUMN; at += 16) {
      const c = v128.load(x + at);
      const s = v128.load(x + at, COLUMN);
      const residual = v128.load(r + at);
      const ru = f32x4.mul(residual, mulAdd(c, cb, f32x4.mul(s, sb)));
      const rv = f32x4.mul(residual, f32x4.sub(f32x4.mul(s, cb), f32x4.mul(c, sb)));
      const e = exp(f32x4.neg(ru));
      loss = f32x4.add(loss, f32x4.sub(e, one));
      slope = mulAdd(rv, e, slope);
      curvature = mulAdd(mulAdd(rv, rv, ru), e, curvature);
    }
    x += cols * COLUMN;
    r += COLUMN;
  }
  store<f32>(sums, <f32>-sumLanes(slope));
  store<f32>(sums, <f32>sumLanes(curvature), 4);
  return sumLanes(loss);
}

/**
 * scores += step · h, then residuals = y · exp(−y · scores), and `clipped` is the same within ±limit.
 * Returns Σ |residuals|.
 */
export function reweigh(
  tiles: usize,
  h: usize,
  step: f32,
  y: usize,
  scores: usize,
  residuals: usize,
  limit: f32,
  clipped: usize,
): f64 {
  const high = f32x4.splat(limit);
  let weight: f64 = 0;
  for (let at: usize = 0; at < tiles * COLUMN; at += 16) {
    const score = mulAdd(v128.load(h + at), f32x4.splat(step), v128.load(scores + at));
    const label = v128.load(y + at);
    const residual = f32x4.mul(label, exp(f32x4.mul(f32x4.neg(label), score)));
    v128.store(scores + at, score);
    v128.store(residuals + at, residual);
    v128.store(clipped + at, clamp(residual, f32x4.neg(high), high));
    weight += sumLanes(f32x4.abs(residual));
  }
  return weight;
}
