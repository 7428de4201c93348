export type { Epoch } from './checkpoint.js';
export { type TrainedEncoder, type TrainingPlan, type TrainOptions, trainEncoder } from './train-encoder.js';
