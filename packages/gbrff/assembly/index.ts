// Every array is float32 and is passed by address. The caller owns all memory but the first page.
export { phaseLoss, projectionLoss, reweigh } from './losses';
export { sweep } from './svm';
export { combine, correlate, loadRow } from './tiles';
export { addWaves, fourier } from './waves';
