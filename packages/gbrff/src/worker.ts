import { answerCalls } from '@fewfold/core/toolkit';
import { runExperiment } from './experiment.js';
import { scoreWaves } from './waves.js';

const methods = {
  runExperiment,
  scoreWaves: (args: Parameters<typeof scoreWaves>) => scoreWaves(...args),
};

export type WorkerMethods = typeof methods;

answerCalls(methods);
