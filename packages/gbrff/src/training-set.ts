import type { Matrix } from '@fewfold/core/toolkit';
import { createArena, roundUp, TILE } from './arena.js';
import type { Evaluation } from './lbfgs.js';
import type { Scaler } from './scaler.js';

/**
 * Weak learners see residuals cut to this size, because exp(−r h) is a double exponential of the margin. The step
 * size uses the true ones, so the loss still falls. Only very rare classes and stubborn outliers get this far.
 */
const LARGEST_RESIDUAL = 30;

/**
 * Standardised rows in the kernels' memory, with every computation that runs over them. It holds one round's
 * state: the residuals r, the Fourier features of the round's K frequencies, and the weak learner's values h.
 */
export class TrainingSet {
  readonly rows: number;
  readonly cols: number;
  /** K */
  readonly frequencies: number;
  readonly #tiles: number;
  readonly #arena;

  constructor({ rows, cols, data }: Matrix, scaler: Scaler, frequencies: number) {
    [this.rows, this.cols, this.frequencies] = [rows, cols, frequencies];
    const padded = roundUp(rows, TILE);
    this.#tiles = padded / TILE;
    const widest = Math.max(cols, 2 * frequencies);
    this.#arena = createArena({
      ...{ x: padded * cols + 3 * TILE, features: padded * 2 * frequencies, mean: cols, scale: cols },
      ...{ y: padded, scores: padded, residuals: padded, clipped: padded, h: padded },
      ...{ input: frequencies * widest, sums: 4 * widest },
    });
    const { kernels, at, mean, scale } = this.#arena;
    mean.set(scaler.mean);
    scale.set(scaler.scale);
    for (let row = 0; row < rows; row++) {
      const values = this.#put(data.subarray(row * cols, (row + 1) * cols));
      kernels.loadRow(values, 0, cols, at.mean, at.scale, at.x + 4 * this.#startOf(row));
    }
  }

  /** One standardised row. */
  row(index: number): number[] {
    const start = this.#startOf(index);
    return new Array(this.cols).fill(0).map((_, col) => this.#arena.x[start + col * TILE]);
  }

  /** Gives every row the score `bias`. `labels` holds ±1. Returns Σ |r|. */
  restart(labels: Int8Array, bias: number): number {
    this.#arena.y.set(labels);
    this.#arena.scores.fill(bias);
    return this.advance(0);
  }

  /** Adds step · h to the scores, and renews the residuals r = y exp(−y score). Returns Σ |r|. */
  advance(step: number): number {
    const { h, y, scores, residuals, clipped } = this.#arena.at;
    return this.#arena.kernels.reweigh(this.#tiles, h, step, y, scores, residuals, LARGEST_RESIDUAL, clipped);
  }

  /** Computes the features cos ω₀·x, sin ω₀·x, cos ω₁·x, … from `omegas`, [K, cols]. */
  useFrequencies(omegas: Float32Array): void {
    const { kernels, at } = this.#arena;
    kernels.fourier(at.x, this.#tiles, this.cols, this.#put(omegas), this.frequencies, at.features);
  }

  /** Σᵢ rᵢ · featureᵢ, for each of the 2K features. Valid until the next call. */
  correlations(): Float32Array {
    const { kernels, at, sums } = this.#arena;
    kernels.correlate(at.features, this.#tiles, 2 * this.frequencies, at.clipped, at.sums);
    return sums;
  }

  /** Sets h = mix · features, and returns it. Valid until the next call. */
  useMix(mix: number[]): Float32Array {
    const { kernels, at, h } = this.#arena;
    kernels.combine(at.features, this.#tiles, 2 * this.frequencies, this.#put(mix), at.h);
    return h;
  }

  /** Σᵢ rᵢ hᵢ */
  edge(): number {
    const { kernels, at, sums } = this.#arena;
    kernels.correlate(at.h, this.#tiles, 1, at.residuals, at.sums);
    return sums[0];
  }

  /** meanᵢ exp(−rᵢ cos(ωⱼ · xᵢ − phase)) for frequency j, with its first two derivatives in the phase. */
  phaseLoss(j: number, phase: number): { loss: number; slope: number; curvature: number } {
    const { kernels, at, sums } = this.#arena;
    const [x, cols] = [at.features + 8 * j * TILE, 2 * this.frequencies];
    const [cos, sin] = [Math.cos(phase), Math.sin(phase)];
    const excess = kernels.phaseLoss(x, this.#tiles, cols, cos, sin, at.clipped, at.sums);
    return { loss: 1 + excess / this.rows, slope: sums[0] / this.rows, curvature: sums[1] / this.rows };
  }

  /**
   * meanᵢ exp(−rᵢ hᵢ), and its gradient in `vector`. With a phase, hᵢ = cos(vector · xᵢ − phase). Without one, the
   * vector is a mix of the features.
   */
  loss(vector: number[], phase?: number): Evaluation {
    const { kernels, at, sums } = this.#arena;
    const isWave = Number(phase !== undefined);
    const [x, cols, input] = [isWave ? at.x : at.features, vector.length, this.#put(vector)];
    const excess = kernels.projectionLoss(
      x,
      this.#tiles,
      cols,
      input,
      isWave,
      phase ?? 0,
      at.clipped,
      at.sums,
    );
    const gradient = vector.slice();
    for (let i = 0; i < cols; i++) gradient[i] = sums[i] / this.rows;
    return { value: 1 + excess / this.rows, gradient };
  }

  /** Where a row's lane starts in `x`. */
  #startOf(row: number): number {
    return (row - (row % TILE)) * this.cols + (row % TILE);
  }

  #put(values: ArrayLike<number>): number {
    this.#arena.input.set(values);
    return this.#arena.at.input;
  }
}
