// Slow, obvious versions of the kernels in float64, and data to try them on.
import { createRandom, type Matrix, matrix, toArrays } from '@fewfold/core';
import fc from 'fast-check';
import { expect } from 'vitest';
import type { Objective } from './lbfgs.js';
import type { Scaler } from './scaler.js';
import { trainingSet } from './training-set.js';
import type { Waves } from './waves.js';

type Numbers = ArrayLike<number>;

export const sum = (values: readonly number[]) => values.reduce((total, value) => total + value, 0);
export const mean = (values: readonly number[]) => sum(values) / values.length;
export const dot = (a: Numbers, b: Numbers) => sum(Array.from(a, (value, i) => value * b[i]));

export function noScaling(cols: number): Scaler {
  return { mean: new Float32Array(cols), scale: new Float32Array(cols).fill(1) };
}

/** meanᵢ exp(−rᵢ h(xᵢ)) */
export function plainLoss(rows: Matrix, r: Numbers, h: (x: number[]) => number): number {
  return mean(toArrays(rows).map((x, i) => Math.exp(-r[i] * h(x))));
}

export function plainScores(
  { bias, omegas, phases, amplitudes }: Waves,
  scaler: Scaler,
  rows: Matrix,
): number[] {
  return toArrays(rows).map((row) => {
    const x = row.map((value, col) => (value - scaler.mean[col]) * scaler.scale[col]);
    const wave = (m: number) => Math.cos(dot(x, omegas.subarray(m * x.length)) - phases[m]);
    return bias + sum(Array.from(amplitudes, (amplitude, m) => amplitude * wave(m)));
  });
}

export function finiteDifferences(f: (point: number[]) => number, point: Numbers): number[] {
  const moved = (axis: number, by: number) =>
    f(Array.from(point, (value, i) => (i === axis ? value + by : value)));
  return Array.from(point, (_, axis) => (moved(axis, 1e-5) - moved(axis, -1e-5)) / 2e-5);
}

/** An objective's value, then its gradient. */
export function evaluate(objective: Objective, point: Numbers): number[] {
  const { value, gradient } = objective(Array.from(point));
  return [value, ...gradient];
}

export function expectClose(actual: Numbers, expected: Numbers, tolerance: number): void {
  expect(actual.length).toBe(expected.length);
  const errors = Array.from(expected, (value, i) => Math.abs(actual[i] - value) / (1 + Math.abs(value)));
  expect(Math.max(...errors)).toBeLessThan(tolerance);
}

/** Gaussian rows with random labels of both signs, in sizes on both sides of a tile's edge. */
export const problems = fc
  .record({
    seed: fc.nat(),
    count: fc.integer({ min: 2, max: 70 }),
    cols: fc.integer({ min: 1, max: 9 }),
    frequencies: fc.integer({ min: 1, max: 5 }),
  })
  .map(({ seed, count, cols, frequencies }) => {
    const random = createRandom(seed, 'problem');
    const normals = (length: number) => Float32Array.from({ length }, () => random.normal());
    const rows = matrix(count, cols, () => random.normal());
    const y = Int8Array.from({ length: count }, (_, i) => ((i < 2 ? i : random.int(3)) === 0 ? 1 : -1));
    return { seed, rows, y, cols, frequencies, omegas: normals(frequencies * cols), point: normals(cols) };
  });

/** A training set in which every row has the score `bias`, and its residuals. */
export function setOf(rows: Matrix, y: Int8Array, omegas: Numbers, bias: number) {
  const set = trainingSet(rows, noScaling(rows.cols), omegas.length / rows.cols);
  const weight = set.restart(y, bias);
  set.useFrequencies(Float32Array.from(omegas));
  return { set, weight, r: Array.from(y, (label) => label * Math.exp(-label * bias)) };
}

/** Noisy rings of radius 1, 2, … around the origin, which no linear classifier separates. */
export function rings(count: number, classes: number, seed: number): { rows: number[][]; labels: number[] } {
  const random = createRandom(seed, 'rings');
  const labels = Array.from({ length: count }, (_, i) => i % classes);
  const rows = labels.map((label) => {
    const [angle, radius] = [2 * Math.PI * random.next(), 1 + label + 0.1 * random.normal()];
    return [radius * Math.cos(angle), radius * Math.sin(angle)];
  });
  return { rows, labels };
}
