export { fitGbrff, type GbrffClassifier, loadGbrff } from './classifier.js';
export type { ExperimentResult } from './experiment.js';
export { type Examples, examplesOf } from './inputs.js';
export { gbrffLearner } from './learner.js';
export {
  GBRFF_VARIANTS,
  type GbrffOptions,
  type GbrffVariant,
  idleParameters,
  settingsOf,
} from './options.js';
export { gbrffPlugin } from './plugin.js';
export { runExperiments } from './threads.js';
