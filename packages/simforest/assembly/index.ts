// The kernels allocate nothing and keep nothing between calls. Every `usize` or object is an address in an arena.
export { runCircuit } from './circuit';
export { dense } from './dense';
export { growTree } from './grow';
export { keepExtremes, quantiseTile } from './quantise';
export { sumWeights } from './stump';
