import type { Matrix } from '@fewfold/core/toolkit';
import { type Arena, createArena, roundUp, TILE } from './arena.js';
import type { Scaler } from './scaler.js';

/**
 * Weak learners see residuals cut to this size, because exp(−r h) is a double exponential of the margin. The step
 * size uses the true ones, so the loss still falls. Only very rare classes and stubborn outliers get this far.
 */
const LARGEST_RESIDUAL = 30;

type Tiled = 'x' | 'features';
type PerRow = 'y' | 'scores' | 'residuals' | 'clipped' | 'h';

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
  readonly #arena: Arena<Tiled | PerRow | 'mean' | 'scale' | 'input' | 'sums'>;

  constructor({ rows, cols, data }: Matrix, scaler: Scaler, frequencies: number) {
    [this.rows, this.cols, this.frequencies] = [rows, cols, frequencies];
    const padded = roundUp(rows, TILE);
    this.#tiles = padded / TILE;
    const widest = Math.max(cols, 2 * frequencies);
    this.#arena = createArena({
      ...{ x: padded * cols, features: padded * 2 * frequencies, mean: cols, scale: cols },
      ...{ y: padded, scores: padded, residuals: padded, clipped: padded, h: padded },
      ...{ input: Math.max(TILE, frequencies) * widest, sums: 4 * widest },
    });
    const { kernels, at, mean, scale, input } = this.#arena;
    mean.set(scaler.mean);
    scale.set(scaler.scale);
    for (let row = 0; row < rows; row += TILE) {
      const size = Math.min(TILE, rows - row);
      input.set(data.subarray(row * cols, (row + size) * cols));
      const tile = at.x + 4 * row * cols;
      kernels.loadTiles(at.input, size, cols, at.mean, at.scale, tile);
    }
  }

  /** One standardised row. */
  row(index: number): Float64Array {
    const start = (index - (index % TILE)) * this.cols + (index % TILE);
    const row = new Float64Array(this.cols);
    for (let col = 0; col < row.length; col++) row[col] = this.#arena.x[start + col * TILE];
    return row;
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
  useMix(mix: Float64Array): Float32Array {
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
    const excess = kernels.phaseLoss(
      x,
      this.#tiles,
      cols,
      Math.cos(phase),
      Math.sin(phase),
      at.clipped,
      at.sums,
    );
    return { loss: 1 + excess / this.rows, slope: sums[0] / this.rows, curvature: sums[1] / this.rows };
  }

  /** meanᵢ exp(−rᵢ mix · featuresᵢ). Writes its gradient in `mix`. */
  mixLoss(mix: Float64Array, gradient: Float64Array): number {
    const { kernels, at } = this.#arena;
    const [x, r] = [at.features, at.clipped];
    const excess = kernels.linearLoss(x, this.#tiles, mix.length, this.#put(mix), r, at.sums);
    return this.#means(excess, gradient);
  }

  /** meanᵢ exp(−rᵢ cos(ω · xᵢ − phase)). Writes its gradient in ω. */
  waveLoss(omega: Float64Array, phase: number, gradient: Float64Array): number {
    const { kernels, at } = this.#arena;
    const [input, r] = [this.#put(omega), at.clipped];
    const excess = kernels.cosineLoss(at.x, this.#tiles, this.cols, input, phase, r, at.sums);
    return this.#means(excess, gradient);
  }

  #put(values: Float32Array | Float64Array): number {
    this.#arena.input.set(values);
    return this.#arena.at.input;
  }

  #means(excess: number, gradient: Float64Array): number {
    const { sums } = this.#arena;
    for (let i = 0; i < gradient.length; i++) gradient[i] = sums[i] / this.rows;
    return 1 + excess / this.rows;
  }
}
