import { mulAdd, sumLanes } from './math';

/** `cols` is a multiple of 8. */
function dot(a: usize, b: usize, cols: usize): f32 {
  let even = f32x4.splat(0);
  let odd = even;
  for (let at: usize = 0; at < cols * 4; at += 32) {
    even = mulAdd(v128.load(a + at), v128.load(b + at), even);
    odd = mulAdd(v128.load(a + at, 16), v128.load(b + at, 16), odd);
  }
  return <f32>sumLanes(f32x4.add(even, odd));
}

/**
 * One pass of dual coordinate descent for the hinge loss. `rows` is row-major, each already multiplied by its
 * label, and `norms` holds their squared lengths. It visits the first `active` entries of `order` (uint32) in an
 * order that follows from `seed`, and moves behind them each row that presses on a bound by more than `slack[0]`.
 * Returns how many stay active, and leaves the largest projected gradient in `slack[0]`.
 */
export function sweep(
  rows: usize,
  cols: usize,
  norms: usize,
  order: usize,
  alphas: usize,
  weights: usize,
  slack: usize,
  cost: f32,
  active: usize,
  seed: u32,
): usize {
  const limit = load<f32>(slack);
  let largest: f32 = 0;
  for (let left = active; left > 0; left--) {
    seed = seed * 1664525 + 1013904223;
    const drawn = order + <usize>((<u64>seed * <u64>left) >> 32) * 4;
    const place = order + (left - 1) * 4;
    const i = load<usize>(drawn);
    store<usize>(drawn, load<usize>(place));
    store<usize>(place, i);

    const row = rows + i * cols * 4;
    const alpha = load<f32>(alphas + i * 4);
    const gradient = dot(row, weights, cols) - 1;
    if ((alpha === 0 && gradient > 0) || (alpha === cost && gradient < 0)) {
      if (abs(gradient) > limit) {
        active--;
        store<usize>(place, load<usize>(order + active * 4));
        store<usize>(order + active * 4, i);
      }
      continue;
    }
    largest = max(largest, abs(gradient));
    const next = min(max(alpha - gradient / load<f32>(norms + i * 4), 0), cost);
    store<f32>(alphas + i * 4, next);
    const change = f32x4.splat(next - alpha);
    for (let at: usize = 0; at < cols * 4; at += 32) {
      v128.store(weights + at, mulAdd(v128.load(row + at), change, v128.load(weights + at)));
      v128.store(weights + at, mulAdd(v128.load(row + at, 16), change, v128.load(weights + at, 16)), 16);
    }
  }
  store<f32>(slack, largest);
  return active;
}
