// PT-MAP (Hu, Gripon and Pateux, 2021). A root makes the features more Gaussian. Optimal transport then shares the
// queries out equally among the classes, and each centre moves a step toward its share. It relies on that balance.
import {
  classMeans,
  type Matrix,
  similarity,
  UnsupportedTaskError,
  unit,
  type Vector,
} from '@fewfold/core/toolkit';
import { count, positive } from '../options.js';
import { balanced, centredUnits, softMeansOf } from './arithmetic.js';
import { type Batch, transductiveType } from './method.js';

type Settings = Record<'power' | 'lambda' | 'step' | 'rounds', number>;

export const ptMap = transductiveType<Settings>({
  settings: {
    power: positive('The power that features are raised to.'),
    lambda: positive('Multiplies the squared distances.'),
    step: positive('How far a centre moves toward its weighted mean, from 0 to 1.'),
    rounds: count('Moves of the centres.'),
  },
  grid: { power: [1], lambda: [3, 5, 20], rounds: [5, 10] },
  authors: {
    normalize: 'none',
    scoreKind: 'probabilities',
    defaults: () => ({ power: 0.5, lambda: 10, step: 0.2, rounds: 20 }),
    run({ support, ...sides }, settings) {
      const [shots, queries] = [sides.shots, sides.queries].map((vectors) => {
        if (vectors.some((vector) => vector.some((x) => x < -1e-6))) {
          throw new UnsupportedTaskError(
            'it takes roots of the features, and some are negative. Name a layer after a ReLU as the encoder\'s "output".',
          );
        }
        return centredUnits(vectors.map((vector) => unit(raised(vector, settings.power))));
      });
      return transport({ support, shots, queries }, settings);
    },
  },
  easyfsl: {
    normalize: 'none',
    scoreKind: 'probabilities',
    defaults: () => ({ power: 0.5, lambda: 10, step: 0.2, rounds: 10 }),
    run({ support, ...sides }, settings) {
      const [shots, queries] = [sides.shots, sides.queries].map((vectors) =>
        vectors.map((vector) => raised(vector, settings.power)),
      );
      // EasyFSL rounds each class's part of the queries down, so together they weigh a little less.
      const whole = queries.length - (queries.length % support.way);
      return transport({ support, shots, queries }, settings, whole / queries.length || 1);
    },
  },
});

function raised(vector: Vector, power: number): Vector {
  const result = new Float32Array(vector.length);
  for (let i = 0; i < result.length; i++) {
    const x = Math.max(vector[i], 0) + 1e-6;
    result[i] = power === 0.5 ? Math.sqrt(x) : x ** power;
  }
  return result;
}

function transport(batch: Batch, { lambda, step, rounds }: Settings, queryWeight = 1): Matrix {
  const softMeans = softMeansOf(batch, queryWeight);
  const sharesBy = (centres: readonly Vector[]) =>
    balanced(similarity(batch.queries, centres, { distance: 'squared-euclidean', temperature: 1 / lambda }));
  const centres = classMeans(batch.shots, batch.support).map((mean) => mean.slice());
  for (let round = 0; round < rounds; round++) {
    softMeans(sharesBy(centres)).forEach((target, label) => {
      for (let i = 0; i < target.length; i++) centres[label][i] += step * (target[i] - centres[label][i]);
    });
  }
  return sharesBy(centres);
}
