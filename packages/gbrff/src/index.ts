export { fitGbrff, type GbrffClassifier, loadGbrff } from './classifier.js';
export { GBRFF_VARIANTS, type GbrffOptions, type GbrffVariant } from './options.js';
export { gbrffPlugin } from './plugin.js';
