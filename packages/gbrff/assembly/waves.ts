import { cos, halfTurns, mulAdd, remainder, sin, splat } from './math';
import { COLUMN, PROJECTIONS, project } from './tiles';

/** The address of a tile's 16 angles under frequency j. Call it for j = 0, 1, 2… in order. */
function anglesOf(tile: usize, cols: usize, omegas: usize, j: usize, count: usize): usize {
  if (j & 1) return PROJECTIONS + COLUMN;
  const omega = omegas + j * cols * 4;
  project(tile, cols, omega, j + 1 < count ? omega + cols * 4 : omega, PROJECTIONS);
  return PROJECTIONS;
}

/** Writes tiles of 2 · count columns: cos ω₀·x, sin ω₀·x, cos ω₁·x, … */
export function fourier(x: usize, tiles: usize, cols: usize, omegas: usize, count: usize, out: usize): void {
  for (let t: usize = 0; t < tiles; t++) {
    for (let j: usize = 0; j < count; j++) {
      const angles = anglesOf(x + t * cols * COLUMN, cols, omegas, j, count);
      for (let at: usize = 0; at < COLUMN; at += 16) {
        const angle = v128.load(angles + at);
        const turns = halfTurns(angle);
        const rest = remainder(angle, turns);
        v128.store(out + at, cos(rest, turns));
        v128.store(out + at, sin(rest, turns), COLUMN);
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
    const angles = anglesOf(tile, cols, omegas, j, count);
    const phase = splat(phases, j);
    const amplitude = splat(amplitudes, j);
    for (let at: usize = 0; at < COLUMN; at += 16) {
      const angle = f32x4.sub(v128.load(angles + at), phase);
      const turns = halfTurns(angle);
      const wave = cos(remainder(angle, turns), turns);
      v128.store(scores + at, mulAdd(wave, amplitude, v128.load(scores + at)));
    }
  }
}
