// The weak learners of boost.ts. GBRFF0.5 and GBRFF1 put K frequencies around one landmark p,
// h(x) = Σⱼ qⱼ cos ωⱼ·(p − x), with more weight q on the frequencies that fit the residuals best.
// GBRFF1.5 and GBRFF2 have one frequency, so their landmark is only a phase: h(x) = cos(ω · x − b).
import type { Random } from '@fewfold/core/toolkit';
import { mixOf, phasesAt, pseudoPosterior, type Round } from './fourier.js';
import { minimise, type Objective } from './lbfgs.js';
import type { Settings } from './options.js';
import type { TrainingSet } from './training-set.js';

const NEWTON_STEPS = 3;
/** In radians. The authors' search stops at 0.06. */
const [SHORTEST_STEP, LONGEST_STEP] = [0.01, 0.5];

/** Fits a round to the set's residuals. The set holds the features of the round's frequencies, before and after. */
export function fitRound(set: TrainingSet, round: Round, settings: Settings, random: Random): void {
  const { variant, beta, lambda } = settings;
  const { omegas, phases, q } = round;
  if (variant === 'gbrff0.5') {
    useLandmark(set, round, set.row(random.int(set.rows)), beta);
  } else if (variant === 'gbrff1') {
    const meanRow = new Array<number>(set.cols).fill(0);
    useLandmark(set, round, minimise(landmarkObjective(set, omegas), meanRow), beta);
  } else {
    phases[0] = bestPhase(set);
    q[0] = 1;
  }
  if (variant === 'gbrff2') {
    // The phase is held while the frequency is refined.
    omegas.set(minimise(frequencyObjective(set, phases[0], lambda), Array.from(omegas)));
    set.useFrequencies(omegas);
  }
}

/** Writes the landmark's phases, and q from the loss that each frequency has alone. */
export function useLandmark(set: TrainingSet, round: Round, landmark: number[], beta: number): void {
  const phases = phasesAt(landmark, round.omegas);
  const losses = phases.map((phase, j) => set.phaseLoss(j, phase).loss);
  round.phases.set(phases);
  round.q.set(pseudoPosterior(losses, beta, set.rows));
}

/**
 * f(p) = meanᵢ exp(−rᵢ meanⱼ cos ωⱼ·(p − xᵢ)). With the features at hand an evaluation costs O(nK + Kd), not O(nKd).
 * The gradient pairs each sine with its own frequency; the one printed in the paper holds only for K = 1.
 */
export function landmarkObjective(set: TrainingSet, omegas: Float32Array): Objective {
  const { frequencies, cols } = set;
  const uniform = new Float32Array(frequencies).fill(1 / frequencies);
  return (landmark) => {
    const mix = mixOf(phasesAt(landmark, omegas), uniform);
    const { value, gradient: byMix } = set.loss(mix);
    const gradient = new Array<number>(cols).fill(0);
    for (let j = 0; j < frequencies; j++) {
      const byPhase = byMix[2 * j + 1] * mix[2 * j] - byMix[2 * j] * mix[2 * j + 1];
      for (let col = 0; col < cols; col++) gradient[col] += byPhase * omegas[j * cols + col];
    }
    return { value, gradient };
  };
}

/** The phase at which the cosine correlates most with the residuals. */
export function closedFormPhase(set: TrainingSet): number {
  const sums = set.correlations();
  return Math.atan2(sums[1], sums[0]);
}

/** Minimises F(b) = meanᵢ exp(−rᵢ cos(ω · xᵢ − b)) by safeguarded Newton steps from the closed form. */
export function bestPhase(set: TrainingSet): number {
  let phase = closedFormPhase(set);
  let here = set.phaseLoss(0, phase);
  for (let taken = 0; taken < NEWTON_STEPS; taken++) {
    const newton = here.curvature > 0 ? Math.abs(here.slope) / here.curvature : LONGEST_STEP;
    let step = -Math.sign(here.slope) * Math.min(newton, LONGEST_STEP);
    const before = here.loss;
    for (; ; step /= 2) {
      if (!(Math.abs(step) >= SHORTEST_STEP)) return phase;
      here = set.phaseLoss(0, phase + step);
      if (here.loss < before) break;
    }
    phase += step;
  }
  return phase;
}

/** J(ω) = λ‖ω‖² + meanᵢ exp(−rᵢ cos(ω · xᵢ − b)) */
export function frequencyObjective(set: TrainingSet, phase: number, lambda: number): Objective {
  return (omega) => {
    let { value, gradient } = set.loss(omega, phase);
    for (let col = 0; col < omega.length; col++) {
      value += lambda * omega[col] * omega[col];
      gradient[col] += 2 * lambda * omega[col];
    }
    return { value, gradient };
  };
}
