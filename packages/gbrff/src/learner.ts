import type { BinaryLearner } from '@fewfold/core/toolkit';
import { examplesOf } from './inputs.js';
import { loadModel, probabilityOf, saveModel } from './model.js';
import { type GbrffOptions, settingsOf } from './options.js';
import { scorePairs } from './threads.js';
import { fitModel } from './trainer.js';
import { scoreWaves } from './waves.js';

/** Any variant, as core's pair scorer takes it. A fit uses one thread, since each round waits for the last. */
export function gbrffLearner(options: GbrffOptions): BinaryLearner {
  return {
    async fit(rows, labels, { seed, progress }) {
      const examples = examplesOf(rows, labels);
      const settings = settingsOf({ ...options, seed }, rows.cols);
      const bar = progress(`Fitting ${settings.variant}`, settings.rounds);
      try {
        return saveModel(fitModel(examples, settings, () => bar.advance(1)));
      } finally {
        bar.finish();
      }
    },
    async load(bytes, threads) {
      const { scaler, classifiers } = loadModel(bytes);
      const [waves] = classifiers;
      return {
        predict: async (rows) => scoreWaves(waves, scaler, rows).map(probabilityOf),
        predictPairs: async (pairs) => (await scorePairs(waves, scaler, pairs, threads)).map(probabilityOf),
        toGraph({ node }, rows) {
          const { bias, omegas, phases, amplitudes } = waves;
          const standard = node('Mul', [node('Sub', [rows, scaler.mean]), scaler.scale]);
          const directions = { rows: phases.length, cols: scaler.mean.length, data: omegas };
          const angles = node('Gemm', [standard, directions, phases], { transB: 1, beta: { float: -1 } });
          const sums = node('ReduceSum', [node('Mul', [node('Cos', [angles]), amplitudes]), [1]]);
          return node('Sigmoid', [node('Mul', [node('Add', [sums, bias]), 2])]);
        },
      };
    },
  };
}
