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
export function silentWaves(count: number, cols: number): Waves {
  return {
    bias: 0,
    omegas: new Float32Array(count * cols),
    phases: new Float32Array(count),
    amplitudes: new Float32Array(count),
  };
}

type ModelArray = keyof Scaler | 'omegas' | 'phases' | 'amplitudes';

/** Scoring is synchronous, so all models of a thread take turns in one arena. */
let shared: Arena<ModelArray | 'a' | 'b' | 'tile' | 'scores'> | undefined;

function arenaWith(waves: Waves, scaler: Scaler) {
  const count = waves.phases.length;
  const cols = roundUp(scaler.mean.length, 4);
  if (!shared || shared.phases.length < count || shared.mean.length < cols) {
    const model = { mean: cols, scale: cols, omegas: count * cols, phases: count, amplitudes: count };
    shared = createArena({ ...model, a: cols, b: cols, tile: TILE * cols, scores: TILE });
  }
  shared.mean.set(scaler.mean);
  shared.scale.set(scaler.scale);
  shared.omegas.set(waves.omegas);
  shared.phases.set(waves.phases);
  shared.amplitudes.set(waves.amplitudes);
  return shared;
}

/**
 * The score of each row, or of each pair's |a − b|, under the first `count` waves. A row's score does not depend
 * on the other rows.
 */
export function scoreWaves(
  waves: Waves,
  scaler: Scaler,
  rows: Matrix | PairList,
  count = waves.phases.length,
): Float32Array {
  const cols = scaler.mean.length;
  const { kernels, at, a, b, scores } = arenaWith(waves, scaler);
  const isPairs = 'vectors' in rows;
  const size = isPairs ? rows.left.length : rows.rows;
  const result = new Float32Array(roundUp(size, TILE));
  for (let start = 0; start < size; start += TILE) {
    for (let row = start; row < Math.min(size, start + TILE); row++) {
      if (isPairs) {
        a.set(rows.vectors[rows.left[row]]);
        b.set(rows.vectors[rows.right[row]]);
      } else a.set(rows.data.subarray(row * cols, (row + 1) * cols));
      const lane = at.tile + 4 * (row - start);
      kernels.loadRow(at.a, isPairs ? at.b : 0, cols, at.mean, at.scale, lane);
    }
    scores.fill(waves.bias);
    kernels.addWaves(at.tile, cols, at.omegas, at.phases, at.amplitudes, count, at.scores);
    result.set(scores, start);
  }
  return result.subarray(0, size);
}
