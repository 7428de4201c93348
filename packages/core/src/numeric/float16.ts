// IEEE 754 half precision as raw bits, because Node 20 has no Float16Array.

/** Rounds to the nearest half-precision number, ties to even. */
export function toFloat16Bits(value: number): number {
  if (Number.isNaN(value)) return 0x7e00;
  const sign = value < 0 || Object.is(value, -0) ? 0x8000 : 0;
  const size = Math.abs(value);
  if (size >= 65520) return sign | 0x7c00;
  // Below 2^-14 the numbers are subnormal, and keep the spacing of the lowest binade.
  const exponent = 31 - Math.clz32(Math.max(1, size * 2 ** 14)) - 14;
  const steps = size * 2 ** (10 - exponent);
  const rounded = Math.round(steps);
  const even = rounded - steps === 0.5 ? rounded & ~1 : rounded;
  return sign | (((exponent + 14) << 10) + even);
}

export function fromFloat16Bits(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 0x1f;
  const fraction = bits & 0x3ff;
  if (exponent === 0x1f) return fraction ? Number.NaN : sign * Number.POSITIVE_INFINITY;
  return sign * (exponent ? (1024 + fraction) * 2 ** (exponent - 25) : fraction * 2 ** -24);
}
