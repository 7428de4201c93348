export { add, divide, toUnit } from './elements';
export { addMoments, weigh } from './likelihood';
export { average, compare, normalize, subtract } from './rows';
