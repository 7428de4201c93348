// Cosine, sine and exponential of four floats at once, to about 3e-7: range reduction, then a Taylor polynomial.
// Only IEEE additions and multiplications are used, so every machine gives the same bits.
// Constants are read from memory, because V8 rebuilds a vector literal from integers at each use.

/** Adding this rounds to an integer, and leaves that integer in the low bits. */
const ROUNDER = memory.data<f32>([12582912]);
/** 1/π, then π in three parts whose small multiples are exact, then the ends of the reduced range. */
const PI = memory.data<f32>([1 / Mathf.PI, 3.140625, 9.67502593994e-4, 1.50995799e-7, -1.58, 1.58]);
/** 1/ln 2, then ln 2 in two parts, then the ends of the domain. */
const LN2 = memory.data<f32>([Mathf.LOG2E, 0.693359375, -2.1219444e-4, -80, 80]);
const COS = memory.data<f32>([1, -0.5, 1.0 / 24, -1.0 / 720, 1.0 / 40320, -1.0 / 3628800, 1.0 / 479001600]);
const SIN = memory.data<f32>([1, -1.0 / 6, 1.0 / 120, -1.0 / 5040, 1.0 / 362880, -1.0 / 39916800]);
const EXP = memory.data<f32>([1, 1, 0.5, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720]);

/** Four copies of `array[index]`. */
export function splat(array: usize, index: usize): v128 {
  return v128.load32_splat(array + index * 4);
}

/** a · b + c, rounded twice. */
export function mulAdd(a: v128, b: v128, c: v128): v128 {
  return f32x4.add(f32x4.mul(a, b), c);
}

export function clamp(x: v128, low: v128, high: v128): v128 {
  return f32x4.pmin(f32x4.pmax(x, low), high);
}

export function sumLanes(x: v128): f64 {
  const low = <f64>f32x4.extract_lane(x, 0) + <f64>f32x4.extract_lane(x, 1);
  return low + <f64>f32x4.extract_lane(x, 2) + <f64>f32x4.extract_lane(x, 3);
}

/** c₀ + c₁x + … + c₄x⁴ + tail · x⁵ */
function horner(c: usize, x: v128, tail: v128): v128 {
  const upper = mulAdd(mulAdd(tail, x, splat(c, 4)), x, splat(c, 3));
  return mulAdd(mulAdd(mulAdd(upper, x, splat(c, 2)), x, splat(c, 1)), x, splat(c, 0));
}

/** The whole number of half turns nearest to an angle, plus ROUNDER. */
export function halfTurns(angle: v128): v128 {
  return mulAdd(angle, splat(PI, 0), splat(ROUNDER, 0));
}

/** What the half turns leave of an angle. The clamp keeps a cosine bounded where float32 has lost the angle. */
export function remainder(angle: v128, turns: v128): v128 {
  const k = f32x4.sub(turns, splat(ROUNDER, 0));
  let rest = f32x4.sub(angle, f32x4.mul(k, splat(PI, 1)));
  rest = f32x4.sub(rest, f32x4.mul(k, splat(PI, 2)));
  return clamp(f32x4.sub(rest, f32x4.mul(k, splat(PI, 3))), splat(PI, 4), splat(PI, 5));
}

export function cos(rest: v128, turns: v128): v128 {
  const square = f32x4.mul(rest, rest);
  return v128.xor(horner(COS, square, mulAdd(splat(COS, 6), square, splat(COS, 5))), i32x4.shl(turns, 31));
}

export function sin(rest: v128, turns: v128): v128 {
  return v128.xor(f32x4.mul(rest, horner(SIN, f32x4.mul(rest, rest), splat(SIN, 5))), i32x4.shl(turns, 31));
}

/** Never zero and never infinite: the argument is held to ±80. */
export function exp(argument: v128): v128 {
  const x = clamp(argument, splat(LN2, 3), splat(LN2, 4));
  const doublings = mulAdd(x, splat(LN2, 0), splat(ROUNDER, 0));
  const k = f32x4.sub(doublings, splat(ROUNDER, 0));
  const rest = f32x4.sub(f32x4.sub(x, f32x4.mul(k, splat(LN2, 1))), f32x4.mul(k, splat(LN2, 2)));
  return i32x4.add(horner(EXP, rest, mulAdd(splat(EXP, 6), rest, splat(EXP, 5))), i32x4.shl(doublings, 23));
}
