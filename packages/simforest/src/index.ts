export { adaboost } from './adaboost.js';
export { extraTrees, type ForestOptions, randomForest } from './forest.js';
export { mlRandomForest } from './ml-random-forest.js';
export { mlp } from './mlp.js';
export { simforestPlugin } from './plugin.js';
