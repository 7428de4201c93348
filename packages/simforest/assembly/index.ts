// The kernels allocate nothing and keep nothing between calls. Every `usize` is an address in the caller's workspace.
export { runCircuit } from './circuit';
export { dense } from './dense';
export { growTree } from './grow';
export { keepExtremes, quantiseRows } from './quantise';
export { findStumps } from './stump';
