import { cos, halfTurns, mulAdd, remainder, sin, splat } from './math';
import { COLUMN } from './tiles';

/** The angles of one tile under two frequencies, [2, 16]. */
const ANGLES = memory.data(128, 16);

/** Two projections share each load of the tile, which is what limits a single one. */
function projectTwice(tile: usize, cols: usize, first: usize, second: usize): void {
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
  v128.store(ANGLES, a0);
  v128.store(ANGLES, a1, 16);
  v128.store(ANGLES, a2, 32);
  v128.store(ANGLES, a3, 48);
  v128.store(ANGLES, b0, 64);
  v128.store(ANGLES, b1, 80);
  v128.store(ANGLES, b2, 96);
  v128.store(ANGLES, b3, 112);
}

/** The address of a tile's 16 angles under frequency j. Call it for j = 0, 1, 2… in order. */
function anglesOf(tile: usize, cols: usize, omegas: usize, j: usize, count: usize): usize {
  if (j & 1) return ANGLES + COLUMN;
  const omega = omegas + j * cols * 4;
  projectTwice(tile, cols, omega, j + 1 < count ? omega + cols * 4 : omega);
  return ANGLES;
}

/** Writes tiles of 2 · count columns: cos ω₀·x, sin ω₀·x, cos ω₁·x, … */
export function fourier(x: usize, tiles: usize, cols: usize, omegas: usize, count: usize, out: usize): void {
  for (let t: usize = 0; t < tiles; t++) {
    for (let j: usize = 0; j < count; j++) {
      const angles = inline.always(anglesOf(x + t * cols * COLUMN, cols, omegas, j, count));
      for (let at: usize = 0; at < COLUMN; at += 16) {
        const angle = v128.load(angles + at);
        const turns = inline.always(halfTurns(angle));
        const rest = inline.always(remainder(angle, turns));
        v128.store(out + at, inline.always(cos(rest, turns)));
        v128.store(out + at, inline.always(sin(rest, turns)), COLUMN);
      }
      out += 2 * COLUMN;
    }
  }
}

/** scores[16] += Σⱼ amplitudeⱼ · cos(ωⱼ · x − phaseⱼ) */
export function addWaves(
  tile: usize,
  cols: usize,
  omegas: usize,
  phases: usize,
  amplitudes: usize,
  count: usize,
  scores: usize,
): void {
  for (let j: usize = 0; j < count; j++) {
    const angles = inline.always(anglesOf(tile, cols, omegas, j, count));
    const phase = splat(phases, j);
    const amplitude = splat(amplitudes, j);
    for (let at: usize = 0; at < COLUMN; at += 16) {
      const angle = f32x4.sub(v128.load(angles + at), phase);
      const turns = inline.always(halfTurns(angle));
      const wave = inline.always(cos(remainder(angle, turns), turns));
      v128.store(scores + at, mulAdd(wave, amplitude, v128.load(scores + at)));
    }
  }
}
