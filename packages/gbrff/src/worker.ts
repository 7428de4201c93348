import { answerCalls, type Matrix, type PairList, rowsOf } from '@fewfold/core/toolkit';
import { runExperiment } from './experiment.js';
import type { Scaler } from './scaler.js';
import { scoreWaves, type Waves } from './waves.js';

interface PairJob extends Omit<PairList, 'vectors'> {
  readonly waves: Waves;
  readonly scaler: Scaler;
  readonly vectors: Matrix;
}

const methods = {
  runExperiment,
  scorePairs: ({ waves, scaler, vectors, left, right }: PairJob) =>
    scoreWaves(waves, scaler, { vectors: rowsOf(vectors), left, right }),
};

export type WorkerMethods = typeof methods;

answerCalls(methods);
