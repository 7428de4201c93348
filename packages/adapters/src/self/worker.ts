import { answerCalls } from '@fewfold/core/toolkit';
import { tryPart } from './trial.js';

const methods = { tryPart };

export type WorkerMethods = typeof methods;

answerCalls(methods);
