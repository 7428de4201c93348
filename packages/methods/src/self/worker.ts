import { answerCalls } from '@fewfold/core/toolkit';
import { scorePart } from './score-part.js';

const methods = {
  scorePart,
  /** Ends this thread only. */
  stop: () => process.exit(),
};

export type WorkerMethods = typeof methods;

answerCalls(methods);
