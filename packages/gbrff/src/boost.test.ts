import { createRandom, matrix } from '@fewfold/core';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { stepSize } from './boost.js';
import { drawFrequencies } from './fourier.js';
import { examplesOf } from './inputs.js';
import { scoresOf } from './model.js';
import { GBRFF_VARIANTS, settingsOf, wavesPerRound } from './options.js';
import { dot, mean, problems, sum } from './testing.js';
import { fitModel } from './trainer.js';
import { scoreWaves } from './waves.js';

const ROUNDS = 8;

describe.each(GBRFF_VARIANTS.filter((variant) => variant !== 'pbrff'))('%s', (variant) => {
  it('lowers the loss by at least √(1 − ρ²) each round, from 2√(n₊n₋)/n, and keeps the error below it', () => {
    fc.assert(
      fc.property(problems, ({ rows, y, cols, seed, frequencies }) => {
        const settings = settingsOf({ variant, rounds: ROUNDS, frequencies, seed }, cols);
        const {
          classifiers: [waves],
          scaler,
        } = fitModel(examplesOf(rows, y), settings);
        const perRound = wavesPerRound(settings);
        const margins = (rounds: number) =>
          Array.from(scoreWaves(waves, scaler, rows, rounds * perRound), (score, i) => y[i] * score);
        const weights = (rounds: number) => margins(rounds).map((margin) => Math.exp(-margin));

        const positives = y.filter((label) => label > 0).length;
        expect(dot(y, weights(0))).toBeCloseTo(0, 4);
        expect(sum(weights(0))).toBeCloseTo(2 * Math.sqrt(positives * (y.length - positives)), 4);
        for (let round = 1; round <= ROUNDS; round++) {
          // A round's amplitudes add up to its step, and ρ = tanh(step).
          const rho = Math.tanh(
            sum([...waves.amplitudes.subarray((round - 1) * perRound, round * perRound)]),
          );
          const loss = mean(weights(round));
          expect(loss).toBeLessThanOrEqual(Math.sqrt(1 - rho ** 2) * mean(weights(round - 1)) + 1e-5);
          expect(mean(margins(round).map((margin) => Number(margin <= 0)))).toBeLessThanOrEqual(loss + 1e-5);
        }
      }),
      { numRuns: 25 },
    );
  });

  it('has the model of fewer rounds as its first rounds', () => {
    const [{ rows, y, cols }] = fc.sample(problems, 1);
    const fit = (rounds: number) => fitModel(examplesOf(rows, y), settingsOf({ variant, rounds }, cols));
    expect(scoresOf(fit(9), rows, 3)).toEqual(scoresOf(fit(3), rows));
  });

  it('still lowers the loss where one class is so rare that exp(−r) would overflow', () => {
    const random = createRandom(0, 'rare');
    const y = new Int8Array(20_000).fill(-1).fill(1, 0, 1);
    const rows = matrix(y.length, 2, (row) => random.normal() + (row === 0 ? 3 : 0));
    const {
      classifiers: [waves],
      scaler,
    } = fitModel(examplesOf(rows, y), settingsOf({ variant, rounds: 10 }, 2));
    const scores = scoreWaves(waves, scaler, rows);
    const loss = mean(Array.from(scores, (score, i) => Math.exp(-y[i] * score)));
    const start = (2 * Math.sqrt(y.length - 1)) / y.length;
    expect(loss).toBeLessThan(0.9 * start);
  });
});

it('takes a finite step along a perfect learner', () => {
  expect(stepSize(1.0000001, 1)).toBeCloseTo(7.25, 2);
  expect(stepSize(-1, 1)).toBeCloseTo(-7.25, 2);
});

it('draws frequencies whose mean cosine is the Gaussian kernel', () => {
  const offsets = fc.array(fc.double({ min: -1, max: 1, noNaN: true }), { minLength: 3, maxLength: 3 });
  fc.assert(
    fc.property(offsets, fc.double({ min: 0.05, max: 2, noNaN: true }), fc.nat(), (delta, gamma, seed) => {
      const omegas = new Float32Array(3 * 5001);
      drawFrequencies(omegas, gamma, createRandom(seed, 'kernel'));
      const cosines = Array.from({ length: 5001 }, (_, j) => Math.cos(dot(delta, omegas.subarray(3 * j))));
      expect(Math.abs(mean(cosines) - Math.exp(-gamma * dot(delta, delta)))).toBeLessThan(0.04);
    }),
    { numRuns: 20 },
  );
});
