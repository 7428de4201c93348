// Turns values into bins: round((value − low) × scale), clamped. Columns go 16 at a time, as one "tile".
import { Grid } from './records';

/** 1.5 × 2^23. Adding it rounds a small float, and leaves the integer in the low bits. */
const ROUNDER: f32 = 12582912;

/**
 * Merges a row into each column's `kept` lowest and highest values: [kept][width], most extreme first.
 * `lowest` starts as +∞ and `highest` as −∞.
 */
export function keepExtremes(row: usize, width: i32, kept: i32, lowest: usize, highest: usize): void {
  const rowBytes = width * 4;
  for (let at = 0; at < rowBytes; at += 16) {
    let low = v128.load(row + at);
    let high = low;
    const last = at + (kept - 1) * rowBytes;
    const isExtreme = v128.or(
      f32x4.lt(low, v128.load(lowest + last)),
      f32x4.gt(high, v128.load(highest + last)),
    );
    if (!v128.any_true(isExtreme)) continue;
    for (let rank = at; rank <= last; rank += rowBytes) {
      const heldLow = v128.load(lowest + rank);
      const heldHigh = v128.load(highest + rank);
      v128.store(lowest + rank, f32x4.pmin(heldLow, low));
      v128.store(highest + rank, f32x4.pmax(heldHigh, high));
      low = f32x4.pmax(heldLow, low);
      high = f32x4.pmin(heldHigh, high);
    }
  }
}

/**
 * Bins the tile from column `col` on into `columns`, which is [16][stride] bytes. `operands` holds two addresses for
 * each row: of a and b where the row is |a − b|, or of the row itself and 0. `scratch` takes 512 bytes.
 */
export function quantiseTile(
  grid: Grid,
  col: i32,
  operands: usize,
  count: i32,
  columns: usize,
  stride: i32,
  scratch: usize,
): void {
  const at = col * 4;
  const lows = grid.lows;
  const scales = grid.scales;
  const top = i8x16.splat(<i8>(grid.bins - 1));
  const rounder = f32x4.splat(ROUNDER);
  for (let first = 0; first < count; first += 16) {
    for (let row = 0; row < 16; row++) {
      const a = load<usize>(operands + (first + row) * 8);
      const b = load<usize>(operands + (first + row) * 8, 4);
      const bins0 = binsAt(at, a, b, lows, scales, rounder);
      const bins1 = binsAt(at + 16, a, b, lows, scales, rounder);
      const bins2 = binsAt(at + 32, a, b, lows, scales, rounder);
      const bins3 = binsAt(at + 48, a, b, lows, scales, rounder);
      const front = i16x8.narrow_i32x4_s(bins0, bins1);
      const back = i16x8.narrow_i32x4_s(bins2, bins3);
      v128.store(scratch + row * 16, i8x16.min_u(i8x16.narrow_i16x8_u(front, back), top));
    }
    // Four perfect shuffles transpose 16 × 16 bytes.
    interleave(scratch, scratch + 256, 16);
    interleave(scratch + 256, scratch, 16);
    interleave(scratch, scratch + 256, 16);
    interleave(scratch + 256, columns + first, stride);
  }
}

function binsAt(at: usize, a: usize, b: usize, lows: usize, scales: usize, rounder: v128): v128 {
  let values = v128.load(a + at);
  if (b) values = f32x4.abs(f32x4.sub(values, v128.load(b + at)));
  const scaled = f32x4.mul(f32x4.sub(values, v128.load(lows + at)), v128.load(scales + at));
  return i32x4.sub(f32x4.pmax(rounder, f32x4.add(scaled, rounder)), rounder);
}

function interleave(from: usize, to: usize, stride: i32): void {
  for (let row = 0; row < 8; row++) {
    const a = v128.load(from + row * 16);
    const b = v128.load(from + row * 16, 128);
    const front = i8x16.shuffle(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    const back = i8x16.shuffle(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
    v128.store(to + row * 2 * stride, front);
    v128.store(to + (row * 2 + 1) * stride, back);
  }
}
