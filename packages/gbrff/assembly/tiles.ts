// A matrix is kept in tiles of 16 rows, column by column: [tiles, cols, 16]. Each row has a SIMD lane to itself,
// so its result never depends on its neighbours, and a tile stays in the first-level cache between two uses.
import { clamp, mulAdd, splat, sumLanes } from './math';

/** The bytes of one column of one tile. */
export const COLUMN: usize = 64;
/** Room for the projections of the current tile, [2, 16]. */
export const PROJECTIONS = memory.data(128, 16);

/**
 * Writes (x − mean) · scale, held to ±1e6, into a row's lane of a tile. x is `a`, or |a − b| unless `b` is 0.
 * Columns go four at a time, so up to three spill into the tiles that follow.
 */
export function loadRow(a: usize, b: usize, cols: usize, mean: usize, scale: usize, lane: usize): void {
  const high = f32x4.splat(1e6);
  for (let at: usize = 0; at < cols * 4; at += 16) {
    let x = v128.load(a + at);
    if (b) x = f32x4.abs(f32x4.sub(x, v128.load(b + at)));
    x = f32x4.mul(f32x4.sub(x, v128.load(mean + at)), v128.load(scale + at));
    x = clamp(x, f32x4.neg(high), high);
    v128.store32_lane(lane, x, 0);
    v128.store32_lane(lane, x, 1, COLUMN);
    v128.store32_lane(lane, x, 2, 2 * COLUMN);
    v128.store32_lane(lane, x, 3, 3 * COLUMN);
    lane += 4 * COLUMN;
  }
}

/**
 * out[16] = tile · first, and tile · second after that unless `second` is 0. Two projections share each load of the
 * tile, which is what limits a single one. Inline a single one, so that the unused sums drop out.
 */
export function project(tile: usize, cols: usize, first: usize, second: usize, out: usize): void {
  let a0 = f32x4.splat(0);
  let a1 = a0;
  let a2 = a0;
  let a3 = a0;
  let b0 = a0;
  let b1 = a0;
  let b2 = a0;
  let b3 = a0;
  for (let at: usize = 0; at < cols * 4; at += 4) {
    const a = splat(first + at, 0);
    const b = splat(second + at, 0);
    let x = v128.load(tile);
    a0 = mulAdd(x, a, a0);
    b0 = mulAdd(x, b, b0);
    x = v128.load(tile, 16);
    a1 = mulAdd(x, a, a1);
    b1 = mulAdd(x, b, b1);
    x = v128.load(tile, 32);
    a2 = mulAdd(x, a, a2);
    b2 = mulAdd(x, b, b2);
    x = v128.load(tile, 48);
    a3 = mulAdd(x, a, a3);
    b3 = mulAdd(x, b, b3);
    tile += COLUMN;
  }
  storeColumn(out, a0, a1, a2, a3);
  if (second) storeColumn(out + COLUMN, b0, b1, b2, b3);
}

function storeColumn(out: usize, a: v128, b: v128, c: v128, d: v128): void {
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
    inline.always(project(x + t * cols * COLUMN, cols, vector, 0, out + t * COLUMN));
}

/** sums = xᵀ · weights. `sums` needs room for 4 · cols values. */
export function correlate(x: usize, tiles: usize, cols: usize, weights: usize, sums: usize): void {
  memory.fill(sums, 0, cols * 16);
  for (let t: usize = 0; t < tiles; t++) {
    accumulate(x + t * cols * COLUMN, cols, weights + t * COLUMN, sums);
  }
  total(sums, cols);
}
