// Random Fourier features (Rahimi and Recht, 2007): cos ω·(p − x), averaged over Gaussian ω, is a Gaussian kernel
// between x and a landmark p. Letarte, Morvant and Germain (2019) replace the average by learnt weights q.
import type { Random } from '@fewfold/core/toolkit';
import type { TrainingSet } from './training-set.js';
import type { Waves } from './waves.js';

/** h(x) = Σⱼ qⱼ cos(ωⱼ · x − phaseⱼ), as views of one round's part of the waves. */
export type Round = Record<'omegas' | 'phases' | 'q', Float32Array>;

/** Draws a round's frequencies into `waves`, and gives the set their features. */
export function drawRound(
  set: TrainingSet,
  waves: Waves,
  round: number,
  gamma: number,
  random: Random,
): Round {
  const [start, end] = [round * set.frequencies, (round + 1) * set.frequencies];
  const omegas = waves.omegas.subarray(start * set.cols, end * set.cols);
  drawFrequencies(omegas, gamma, random);
  set.useFrequencies(omegas);
  return { omegas, phases: waves.phases.subarray(start, end), q: waves.amplitudes.subarray(start, end) };
}

/** Fills `omegas` with frequencies of the kernel exp(−γ‖x − x′‖²). Each coordinate has variance 2γ. */
export function drawFrequencies(omegas: Float32Array, gamma: number, random: Random): void {
  const deviation = Math.sqrt(2 * gamma);
  // Marsaglia's polar method costs a third of `random.normal`, and PBRFF and GBRFF0.5 do little else.
  for (let i = 0; i < omegas.length; ) {
    const u = 2 * random.next() - 1;
    const v = 2 * random.next() - 1;
    const square = u * u + v * v;
    if (square >= 1 || square === 0) continue;
    const factor = deviation * Math.sqrt((-2 * Math.log(square)) / square);
    omegas[i++] = u * factor;
    if (i < omegas.length) omegas[i++] = v * factor;
  }
}

/** ωⱼ · landmark for each frequency, rounded as a model stores it. A landmark acts through these phases alone. */
export function phasesAt(landmark: readonly number[], omegas: Float32Array): number[] {
  const phases: number[] = [];
  for (let at = 0; at < omegas.length; ) {
    let phase = 0;
    for (let col = 0; col < landmark.length; col++) phase += omegas[at++] * landmark[col];
    phases.push(Math.fround(phase));
  }
  return phases;
}

/** Σⱼ qⱼ cos(ωⱼ · x − phaseⱼ), as coefficients of the features cos ωⱼ·x and sin ωⱼ·x. */
export function mixOf(phases: ArrayLike<number>, q: Float32Array): number[] {
  const mix: number[] = [];
  for (let j = 0; j < q.length; j++) {
    mix.push(q[j] * Math.cos(phases[j]), q[j] * Math.sin(phases[j]));
  }
  return mix;
}

/** q = softmax(−β √n · losses) */
export function pseudoPosterior(losses: readonly number[], beta: number, rows: number): number[] {
  const least = Math.min(...losses);
  const weights = losses.map((loss) => Math.exp(-beta * Math.sqrt(rows) * (loss - least)));
  const total = weights.reduce((sum, weight) => sum + weight);
  return weights.map((weight) => weight / total);
}
