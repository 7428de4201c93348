export { fitGbrff, type GbrffClassifier, loadGbrff } from './classifier.js';
export { examplesOf } from './inputs.js';
export { gbrffLearner } from './learner.js';
export {
  GBRFF_VARIANTS,
  type GbrffOptions,
  type GbrffVariant,
  idleParameters,
  settingsOf,
} from './options.js';
export { gbrffPlugin } from './plugin.js';
export { runTrials } from './threads.js';
export type { TrialResult } from './trial.js';
