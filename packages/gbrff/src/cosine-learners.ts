// The weak learners of GBRFF1.5 and GBRFF2 (see boost.ts). With one frequency a landmark is only a phase:
// h(x) = cos(ω · x − b).
import type { WeakLearner } from './boost.js';
import { Lbfgs, type Objective } from './lbfgs.js';
import type { Settings } from './options.js';
import type { TrainingSet } from './training-set.js';

const NEWTON_STEPS = 3;
/** In radians. The authors' search stops at 0.06. */
const [SHORTEST_STEP, LONGEST_STEP] = [0.01, 0.5];

/** GBRFF1.5: the frequency stays as drawn. */
export function learntPhase(set: TrainingSet): WeakLearner {
  return (_omega, phase, q) => {
    phase[0] = bestPhase(set);
    q[0] = 1;
  };
}

/** GBRFF2: the phase is learnt, then held while the frequency is refined. */
export function learntFrequency(set: TrainingSet, { lambda }: Settings): WeakLearner {
  const optimiser = new Lbfgs(set.cols);
  const point = new Float64Array(set.cols);
  return (omega, phase, q) => {
    phase[0] = bestPhase(set);
    q[0] = 1;
    point.set(omega);
    optimiser.minimise(frequencyObjective(set, phase[0], lambda), point);
    omega.set(point);
    set.useFrequencies(omega);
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
    for (; ; step /= 2) {
      if (!(Math.abs(step) >= SHORTEST_STEP)) return phase;
      const there = set.phaseLoss(0, phase + step);
      if (there.loss >= here.loss) continue;
      here = there;
      break;
    }
    phase += step;
  }
  return phase;
}

/** J(ω) = λ‖ω‖² + meanᵢ exp(−rᵢ cos(ω · xᵢ − b)) */
export function frequencyObjective(set: TrainingSet, phase: number, lambda: number): Objective {
  return (omega, gradient) => {
    let loss = set.waveLoss(omega, phase, gradient);
    for (let col = 0; col < omega.length; col++) {
      loss += lambda * omega[col] * omega[col];
      gradient[col] += 2 * lambda * omega[col];
    }
    return loss;
  };
}
