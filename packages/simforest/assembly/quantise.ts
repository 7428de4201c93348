// Turns values into bins: round((value − low) × scale), clamped. Columns go 16 at a time, as one "tile".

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

/** Bins `count` rows into `columns`, a [width][stride] matrix of bytes. */
export function quantiseRows(
  operands: usize,
  count: i32,
  grid: usize,
  width: i32,
  bins: i32,
  columns: usize,
  stride: i32,
  scratch: usize,
): void {
  for (let tile = 0; tile < width; tile += 16) {
    quantiseTile(operands, count, tile, grid, bins, columns + tile * stride, stride, scratch);
  }
}

/**
 * `operands` holds two addresses for each row: of a and b where the row is |a − b|, or of the row itself and 0.
 * `grid` holds 16 lows and 16 scales for each tile. `scratch` takes 512 bytes.
 */
export function quantiseTile(
  operands: usize,
  count: i32,
  tile: i32,
  grid: usize,
  bins: i32,
  columns: usize,
  stride: i32,
  scratch: usize,
): void {
  const steps = grid + tile * 8;
  const top = i8x16.splat(<i8>(bins - 1));
  const rounder = f32x4.splat(ROUNDER);
  for (let first = 0; first < count; first += 16) {
    for (let row = 0; row < 16; row++) {
      const a = load<usize>(operands + (first + row) * 8) + tile * 4;
      const other = load<usize>(operands + (first + row) * 8, 4);
      let x0 = v128.load(a);
      let x1 = v128.load(a, 16);
      let x2 = v128.load(a, 32);
      let x3 = v128.load(a, 48);
      if (other) {
        const b = other + tile * 4;
        x0 = f32x4.abs(f32x4.sub(x0, v128.load(b)));
        x1 = f32x4.abs(f32x4.sub(x1, v128.load(b, 16)));
        x2 = f32x4.abs(f32x4.sub(x2, v128.load(b, 32)));
        x3 = f32x4.abs(f32x4.sub(x3, v128.load(b, 48)));
      }
      const front = i16x8.narrow_i32x4_s(
        inline.always(binOf(x0, steps, rounder)),
        inline.always(binOf(x1, steps + 16, rounder)),
      );
      const back = i16x8.narrow_i32x4_s(
        inline.always(binOf(x2, steps + 32, rounder)),
        inline.always(binOf(x3, steps + 48, rounder)),
      );
      v128.store(scratch + row * 16, i8x16.min_u(i8x16.narrow_i16x8_u(front, back), top));
    }
    // Four perfect shuffles transpose 16 × 16 bytes.
    interleave(scratch, scratch + 256, 16);
    interleave(scratch + 256, scratch, 16);
    interleave(scratch, scratch + 256, 16);
    interleave(scratch + 256, columns + first, stride);
  }
}

function binOf(values: v128, steps: usize, rounder: v128): v128 {
  const scaled = f32x4.mul(f32x4.sub(values, v128.load(steps)), v128.load(steps, 64));
  return i32x4.sub(f32x4.pmax(rounder, f32x4.add(scaled, rounder)), rounder);
}

function interleave(from: usize, to: usize, stride: i32): void {
  for (let row = 0; row < 8; row++) {
    const a = v128.load(from + row * 16);
    const b = v128.load(from + row * 16, 128);
    const at = to + row * 2 * stride;
    v128.store(at, i8x16.shuffle(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23));
    v128.store(
      at + stride,
      i8x16.shuffle(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31),
    );
  }
}
