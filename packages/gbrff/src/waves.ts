import type { Matrix, PairList } from '@fewfold/core/toolkit';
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

type ScoringArena = Arena<
  keyof Scaler | 'omegas' | 'phases' | 'amplitudes' | 'rows' | 'others' | 'tile' | 'scores'
>;

/** Scoring is synchronous, so all models of a thread take turns in one arena. */
let shared: ScoringArena | undefined;

function arenaFor(count: number, cols: number): ScoringArena {
  if (!shared || shared.phases.length < count || shared.mean.length < cols) {
    const tile = TILE * cols;
    const waves = { omegas: count * cols, phases: count, amplitudes: count };
    shared = createArena({ mean: cols, scale: cols, ...waves, rows: tile, others: tile, tile, scores: TILE });
  }
  return shared;
}

/** The score of each row under the first `count` waves. A row's score does not depend on the other rows. */
export function scoreWaves(
  waves: Waves,
  scaler: Scaler,
  { rows, cols, data }: Matrix,
  count = waves.phases.length,
): Float32Array {
  return scoreTiles(waves, scaler, count, rows, (arena, start, size) => {
    arena.rows.set(data.subarray(start * cols, (start + size) * cols));
  });
}

/** `scoreWaves` of the rows |a − b|, which exist only one tile at a time. */
export function scorePairs(waves: Waves, scaler: Scaler, { vectors, left, right }: PairList): Float32Array {
  const cols = scaler.mean.length;
  return scoreTiles(waves, scaler, waves.phases.length, left.length, (arena, start, size) => {
    for (let i = 0; i < size; i++) {
      arena.rows.set(vectors[left[start + i]], i * cols);
      arena.others.set(vectors[right[start + i]], i * cols);
    }
    arena.kernels.difference(arena.at.rows, arena.at.others, size * cols);
  });
}

/** `writeRows` puts `size` rows, from row `start` on, into `arena.rows`. */
function scoreTiles(
  waves: Waves,
  scaler: Scaler,
  count: number,
  rows: number,
  writeRows: (arena: ScoringArena, start: number, size: number) => void,
): Float32Array {
  const cols = scaler.mean.length;
  const arena = arenaFor(waves.phases.length, cols);
  const { kernels, at, mean, scale, omegas, phases, amplitudes, scores } = arena;
  mean.set(scaler.mean);
  scale.set(scaler.scale);
  omegas.set(waves.omegas);
  phases.set(waves.phases);
  amplitudes.set(waves.amplitudes);
  const result = new Float32Array(roundUp(rows, TILE));
  for (let start = 0; start < rows; start += TILE) {
    const size = Math.min(TILE, rows - start);
    writeRows(arena, start, size);
    kernels.loadTiles(at.rows, size, cols, at.mean, at.scale, at.tile);
    scores.fill(waves.bias);
    kernels.addWaves(at.tile, cols, at.omegas, at.phases, at.amplitudes, count, at.scores);
    result.set(scores, start);
  }
  return result.subarray(0, rows);
}
