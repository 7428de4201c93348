import { answerCalls } from '@fewfold/core/toolkit';
import { tryPart } from './trial.js';

const methods = {
  tryPart,
  /** Ends this thread only. */
  stop: () => process.exit(),
};

export type WorkerMethods = typeof methods;

answerCalls(methods);
