// Every array is float32 and is passed by address. The caller owns all memory from `heapStart` on.
export { cosineLoss, linearLoss, phaseLoss, reweigh } from './losses';
export { sweep } from './svm';
export { combine, correlate, difference, loadTiles } from './tiles';
export { addWaves, fourier } from './waves';

export function heapStart(): usize {
  return __heap_base;
}
