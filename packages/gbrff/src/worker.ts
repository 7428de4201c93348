import { serve } from '@fewfold/core';
import { runTrial } from './trial.js';

const methods = { runTrial };
export type WorkerMethods = typeof methods;

serve(methods);
