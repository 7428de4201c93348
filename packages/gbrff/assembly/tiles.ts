// A matrix is kept in tiles of 16 rows, column by column: [tiles, cols, 16]. Each row has a SIMD lane to itself,
// so its result never depends on its neighbours, and a tile stays in the first-level cache between two uses.
import { mulAdd, splat, sumLanes } from './math';

/** The bytes of one column of one tile. */
export const COLUMN: usize = 64;

/** Writes (rows − mean) · scale as tiles, held to ±1e6. Rows that fill up the last tile keep their old values. */
export function loadTiles(
  rows: usize,
  count: usize,
  cols: usize,
  mean: usize,
  scale: usize,
  out: usize,
): void {
  const high = f32x4.splat(1e6);
  const low = f32x4.neg(high);
  const stride = cols * 4;
  for (let row: usize = 0; row < count; row += 4) {
    const a = rows + row * stride;
    const last = rows + (count - 1) * stride;
    const b = min(a + stride, last);
    const c = min(b + stride, last);
    const d = min(c + stride, last);
    const target = out + (row >> 4) * cols * COLUMN + (row & 15) * 4;
    for (let at: usize = 0; at < stride; at += 4) {
      let x = v128.load32_lane(b + at, v128.load32_zero(a + at), 1);
      x = v128.load32_lane(d + at, v128.load32_lane(c + at, x, 2), 3);
      x = f32x4.mul(f32x4.sub(x, v128.load32_splat(mean + at)), v128.load32_splat(scale + at));
      v128.store(target + at * 16, f32x4.pmin(f32x4.pmax(x, low), high));
    }
  }
}

/** out[16] = tile · vector */
export function project(tile: usize, cols: usize, vector: usize, out: usize): void {
  let a = f32x4.splat(0);
  let b = a;
  let c = a;
  let d = a;
  for (const end = vector + cols * 4; vector < end; vector += 4) {
    const weight = splat(vector, 0);
    a = mulAdd(v128.load(tile), weight, a);
    b = mulAdd(v128.load(tile, 16), weight, b);
    c = mulAdd(v128.load(tile, 32), weight, c);
    d = mulAdd(v128.load(tile, 48), weight, d);
    tile += COLUMN;
  }
  v128.store(out, a);
  v128.store(out, b, 16);
  v128.store(out, c, 32);
  v128.store(out, d, 48);
}

/** sums[cols, 4] += tileᵀ · weights[16], in four partial sums per column. */
export function accumulate(tile: usize, cols: usize, weights: usize, sums: usize): void {
  const a = v128.load(weights);
  const b = v128.load(weights, 16);
  const c = v128.load(weights, 32);
  const d = v128.load(weights, 48);
  for (const end = sums + cols * 16; sums < end; sums += 16) {
    const first = mulAdd(v128.load(tile), a, f32x4.mul(v128.load(tile, 16), b));
    const second = mulAdd(v128.load(tile, 32), c, f32x4.mul(v128.load(tile, 48), d));
    v128.store(sums, f32x4.add(v128.load(sums), f32x4.add(first, second)));
    tile += COLUMN;
  }
}

/** Turns the partial sums [cols, 4] into totals [cols], in place. */
export function total(sums: usize, cols: usize): void {
  for (let col: usize = 0; col < cols; col++)
    store<f32>(sums + col * 4, <f32>sumLanes(v128.load(sums + col * 16)));
}

/** out = x · vector */
export function combine(x: usize, tiles: usize, cols: usize, vector: usize, out: usize): void {
  for (let t: usize = 0; t < tiles; t++)
    inline.always(project(x + t * cols * COLUMN, cols, vector, out + t * COLUMN));
}

/** sums = xᵀ · weights. `sums` needs room for 4 · cols values. */
export function correlate(x: usize, tiles: usize, cols: usize, weights: usize, sums: usize): void {
  memory.fill(sums, 0, cols * 16);
  for (let t: usize = 0; t < tiles; t++) {
    inline.always(accumulate(x + t * cols * COLUMN, cols, weights + t * COLUMN, sums));
  }
  total(sums, cols);
}

/** a = |a − b|. Both have room for `length` rounded up to a multiple of 4. */
export function difference(a: usize, b: usize, length: usize): void {
  for (let at: usize = 0; at < length * 4; at += 16) {
    v128.store(a + at, f32x4.abs(f32x4.sub(v128.load(a + at), v128.load(b + at))));
  }
}
