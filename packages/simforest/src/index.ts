export { extraTrees, type ForestOptions, randomForest } from './forest.js';
export { type SimforestOptions, simforestPlugin } from './plugin.js';
