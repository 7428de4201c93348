// What a scorer may import of this package. `fewfold` exports every name here, so one that is added must be kept.
export { choose } from './choose.js';
export { foldsOf } from './folds.js';
export { fitLogitWeights, type Prior, type Weighing } from './weigh.js';
