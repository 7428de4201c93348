import type { Matrix } from '@fewfold/core';
import { type Arena, createArena, roundUp, TILE } from './arena.js';
import type { Scaler } from './scaler.js';

/** What all five variants learn: score(x) = bias + Σₘ amplitudeₘ · cos(ωₘ · x − phaseₘ), round after round. */
export interface Waves {
  readonly bias: number;
  /** [waves, cols] */
  readonly omegas: Float32Array;
  readonly phases: Float32Array;
  readonly amplitudes: Float32Array;
}

/** Room for `count` waves, all silent. */
export function silentWaves(count: number, cols: number): Omit<Waves, 'bias'> {
  return {
    omegas: new Float32Array(count * cols),
    phases: new Float32Array(count),
    amplitudes: new Float32Array(count),
  };
}

/** Scoring is synchronous, so all models of a thread take turns in one arena. */
let shared:
  | Arena<'mean' | 'scale' | 'omegas' | 'phases' | 'amplitudes' | 'rows' | 'tile' | 'scores'>
  | undefined;

function arenaFor(count: number, cols: number): NonNullable<typeof shared> {
  if (!shared || shared.phases.length < count || shared.mean.length < cols) {
    const tile = TILE * cols;
    const waves = { omegas: count * cols, phases: count, amplitudes: count };
    shared = createArena({ mean: cols, scale: cols, ...waves, rows: tile, tile, scores: TILE });
  }
  return shared;
}

/** The score of each row under the first `count` waves. A row's score does not depend on the other rows. */
export function scoreWaves(
  waves: Waves,
  scaler: Scaler,
  { rows, cols, data }: Matrix,
  count: number,
): Float32Array {
  const arena = arenaFor(waves.phases.length, cols);
  const { kernels, mean, scale, omegas, phases, amplitudes, tile, scores } = arena;
  mean.set(scaler.mean);
  scale.set(scaler.scale);
  omegas.set(waves.omegas);
  phases.set(waves.phases);
  amplitudes.set(waves.amplitudes);
  const result = new Float32Array(roundUp(rows, TILE));
  for (let row = 0; row < rows; row += TILE) {
    const size = Math.min(TILE, rows - row);
    arena.rows.set(data.subarray(row * cols, (row + size) * cols));
    kernels.loadTiles(arena.rows.byteOffset, size, cols, mean.byteOffset, scale.byteOffset, tile.byteOffset);
    scores.fill(waves.bias);
    kernels.addWaves(
      tile.byteOffset,
      1,
      cols,
      omegas.byteOffset,
      phases.byteOffset,
      amplitudes.byteOffset,
      count,
      scores.byteOffset,
    );
    result.set(scores, row);
  }
  return result.subarray(0, rows);
}
