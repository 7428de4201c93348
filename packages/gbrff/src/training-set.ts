import type { Matrix } from '@fewfold/core/toolkit';
import { createArena, roundUp, TILE } from './arena.js';
import type { Evaluation } from './lbfgs.js';
import type { Scaler } from './scaler.js';

/**
 * Weak learners see residuals cut to this size, because exp(−r h) is a double exponential of the margin. The step
 * size uses the true ones, so the loss still falls. Only very rare classes and stubborn outliers get this far.
 */
const LARGEST_RESIDUAL = 30;

export type TrainingSet = ReturnType<typeof trainingSet>;

/**
 * Standardised rows in the kernels' memory, with every computation that runs over them. It holds one round's
 * state: the residuals r, the Fourier features of the round's K `frequencies`, and the weak learner's values h.
 */
export function trainingSet({ rows, cols, data }: Matrix, scaler: Scaler, frequencies: number) {
  const padded = roundUp(rows, TILE);
  const tiles = padded / TILE;
  const features = 2 * frequencies;
  const widest = Math.max(cols, features);
  // `loadRow` spills up to three columns past the end of `x`.
  const { kernels, at, x, y, h, scores, input, sums, mean, scale } = createArena({
    ...{ x: padded * cols + 3 * TILE, features: padded * features, mean: cols, scale: cols },
    ...{ y: padded, scores: padded, residuals: padded, clipped: padded, h: padded },
    ...{ input: frequencies * widest, sums: 4 * widest },
  });
  const put = (values: ArrayLike<number>) => {
    input.set(values);
    return at.input;
  };
  const laneOf = (row: number) => (row - (row % TILE)) * cols + (row % TILE);
  mean.set(scaler.mean);
  scale.set(scaler.scale);
  for (let row = 0; row < rows; row++) {
    const values = data.subarray(row * cols, (row + 1) * cols);
    kernels.loadRow(put(values), 0, cols, at.mean, at.scale, at.x + 4 * laneOf(row));
  }

  return {
    rows,
    cols,
    frequencies,

    /** One standardised row. */
    row(index: number): number[] {
      return Array.from(mean, (_, col) => x[laneOf(index) + col * TILE]);
    },

    /** Gives every row the score `bias`. `labels` holds ±1. Returns Σ |r|. */
    restart(labels: Int8Array, bias: number): number {
      y.set(labels);
      scores.fill(bias);
      return this.advance(0);
    },

    /** Adds step · h to the scores, and renews the residuals r = y exp(−y score). Returns Σ |r|. */
    advance(step: number): number {
      return kernels.reweigh(tiles, at.h, step, at.y, at.scores, at.residuals, LARGEST_RESIDUAL, at.clipped);
    },

    /** Computes the features cos ω₀·x, sin ω₀·x, cos ω₁·x, … from `omegas`, [K, cols]. */
    useFrequencies(omegas: Float32Array): void {
      kernels.fourier(at.x, tiles, cols, put(omegas), frequencies, at.features);
    },

    /** Σᵢ rᵢ · featureᵢ, for each of the 2K features. Valid until the next call. */
    correlations(): Float32Array {
      kernels.correlate(at.features, tiles, features, at.clipped, at.sums);
      return sums;
    },

    /** Sets h = mix · features, and returns it. Valid until the next call. */
    useMix(mix: number[]): Float32Array {
      kernels.combine(at.features, tiles, features, put(mix), at.h);
      return h;
    },

    /** Σᵢ rᵢ hᵢ */
    edge(): number {
      kernels.correlate(at.h, tiles, 1, at.residuals, at.sums);
      return sums[0];
    },

    /** meanᵢ exp(−rᵢ cos(ωⱼ · xᵢ − b)) for frequency j, with its first two derivatives in the phase b. */
    phaseLoss(j: number, b: number): { loss: number; slope: number; curvature: number } {
      const pair = at.features + 8 * j * TILE;
      const excess = kernels.phaseLoss(pair, tiles, features, Math.cos(b), Math.sin(b), at.clipped, at.sums);
      return { loss: 1 + excess / rows, slope: sums[0] / rows, curvature: sums[1] / rows };
    },

    /**
     * meanᵢ exp(−rᵢ hᵢ), and its gradient in `vector`. With a phase, hᵢ = cos(vector · xᵢ − phase). Without one, the
     * vector is a mix of the features.
     */
    loss(vector: number[], phase?: number): Evaluation {
      const excess =
        phase === undefined
          ? kernels.projectionLoss(at.features, tiles, features, put(vector), 0, 0, at.clipped, at.sums)
          : kernels.projectionLoss(at.x, tiles, cols, put(vector), 1, phase, at.clipped, at.sums);
      const gradient = vector.slice();
      for (let i = 0; i < gradient.length; i++) gradient[i] = sums[i] / rows;
      return { value: 1 + excess / rows, gradient };
    },
  };
}
