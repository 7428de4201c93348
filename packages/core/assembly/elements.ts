// Arithmetic on each of `count` float32 values, rounded as JavaScript would round it, where it is ten times slower.
// All work in place, and may write up to 16 bytes past the end.

export function add(values: usize, others: usize, count: usize): void {
  for (let i: usize = 0; i < count * 4; i += 16)
    v128.store(values + i, f32x4.add(v128.load(values + i), v128.load(others + i)));
}

export function divide(values: usize, count: usize, divisor: f64): void {
  const both = f64x2.splat(divisor);
  for (let at = values; at < values + count * 4; at += 8) storeTwo(at, f64x2.div(loadTwo(at), both));
}

/** Scales them to unit length. Unlike `normalize`, it takes the length in float64. */
export function toUnit(values: usize, count: usize): void {
  const end = values + count * 4;
  let squares: f64 = 0;
  for (let at = values; at < end; at += 8) {
    const two = loadTwo(at);
    const products = f64x2.mul(two, two);
    squares += f64x2.extract_lane(products, 0);
    if (at + 4 < end) squares += f64x2.extract_lane(products, 1);
  }
  const scale = f64x2.splat(1 / Math.max(Math.sqrt(squares), 1e-12));
  for (let at = values; at < end; at += 8) storeTwo(at, f64x2.mul(loadTwo(at), scale));
}

function loadTwo(at: usize): v128 {
  return f64x2.promote_low_f32x4(v128.load64_zero(at));
}

function storeTwo(at: usize, two: v128): void {
  v128.store64_lane(at, f32x4.demote_f64x2_zero(two), 0);
}
