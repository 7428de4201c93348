// TIM (Boudiaf et al., 2020): transductive information maximisation. The class weights are trained on the episode
// itself, to fit the support, to be sure of each query, and to use every class. The last assumes balance.

import {
  classMeans,
  type Matrix,
  matrix,
  rowsOf,
  similarity,
  softmaxRows,
  unit,
} from '@fewfold/core/toolkit';
import { count, positive, weight } from '../options.js';
import { dot } from '../products.js';
import { mixerOf } from './arithmetic.js';
import { type Batch, transductiveType } from './method.js';

export type TimSettings = Record<
  'scale' | 'supportWeight' | 'marginalWeight' | 'conditionalWeight' | 'learningRate' | 'steps',
  number
>;

export const timSettings = {
  scale: positive('Multiplies the logits.'),
  supportWeight: weight("Of the support's cross-entropy."),
  marginalWeight: weight('Of the entropy of the mean prediction.'),
  conditionalWeight: weight('Of the mean entropy of the predictions.'),
  learningRate: positive('Of Adam.'),
  steps: count('Of Adam.'),
};

/** The authors take 1,000 steps of 1e-4. These go as far, in a tenth of the time. */
export const ADAM = { learningRate: 1e-3, steps: 100 };

/** The derivative of an entropy by one of its probabilities. */
type EntropySlope = (probability: number) => number;

const shannon: EntropySlope = (p) => -Math.log(p + 1e-12) - 1;

export const tim = transductiveType<TimSettings>({
  settings: timSettings,
  grid: { scale: [4, 15], conditionalWeight: [0.5] },
  authors: {
    normalize: 'unit',
    scoreKind: 'logits',
    defaults: () => ({ ...ADAM, scale: 7.5, supportWeight: 0.1, marginalWeight: 1, conditionalWeight: 0.1 }),
    run: (batch, settings) => maximiseInformation(batch, settings, shannon, 'squared-euclidean'),
  },
  easyfsl: {
    normalize: 'none',
    scoreKind: 'logits',
    defaults: () => ({
      learningRate: 1e-4,
      steps: 50,
      scale: 10,
      supportWeight: 1,
      marginalWeight: 1,
      conditionalWeight: 0.1,
    }),
    run: (batch, settings) => maximiseInformation(batch, settings, shannon, 'cosine'),
  },
});

/** Returns the queries' distances or cosines to the trained weights. As in EasyFSL, cosines come back unscaled. */
export function maximiseInformation(
  batch: Batch,
  settings: TimSettings,
  slope: EntropySlope,
  distance: 'squared-euclidean' | 'cosine',
): Matrix {
  const { scale, learningRate, steps } = settings;
  const isCosine = distance === 'cosine';
  const points = [...batch.shots, ...batch.queries].map((point) => (isCosine ? unit(point) : point));
  const mix = mixerOf(points);
  const weights = classMeans(batch.shots, batch.support).map((mean) => mean.slice());
  const moments = weights.map(({ length }) => [new Float32Array(length), new Float32Array(length)]);
  const metric = { distance: isCosine ? 'projection' : distance, temperature: 1 / scale } as const;
  for (let step = 1; step <= steps; step++) {
    const errors = logitGradient(softmaxRows(similarity(points, weights, metric)), batch, settings, slope); // [way, points]
    const pulls = mix(errors);
    const [firstBias, secondBias] = [1 - 0.9 ** step, 1 - 0.999 ** step];
    rowsOf(errors).forEach((row, label) => {
      const [w, pull, [first, second]] = [weights[label], pulls[label], moments[label]];
      // Either gradient is a · pull − b · w.
      const length = isCosine ? Math.sqrt(dot(w, w)) || 1 : 1;
      const a = isCosine ? scale / length : 2 * scale;
      const b = isCosine ? (a * dot(w, pull)) / length ** 2 : a * row.reduce((sum, error) => sum + error);
      for (let i = 0; i < w.length; i++) {
        const gradient = a * pull[i] - b * w[i];
        first[i] = 0.9 * first[i] + 0.1 * gradient;
        second[i] = 0.999 * second[i] + 0.001 * gradient * gradient;
        w[i] -= (learningRate * first[i]) / firstBias / (Math.sqrt(second[i] / secondBias) + 1e-8);
      }
    });
  }
  return similarity(batch.queries, weights, isCosine ? { distance } : metric);
}

/** Of supportWeight · cross-entropy − marginalWeight · H(mean p) + conditionalWeight · mean H(p), as [way, points]. */
function logitGradient(
  { rows, cols: way, data }: Matrix,
  { support: { labels } }: Batch,
  settings: TimSettings,
  slope: EntropySlope,
): Matrix {
  const [shots, queries] = [labels.length, rows - labels.length];
  const gradient = matrix(way, rows);
  const marginal = new Float64Array(way);
  for (let i = shots * way; i < data.length; i++) marginal[i % way] += data[i] / queries;
  const ofMarginal = marginal.map((p) => -settings.marginalWeight * slope(p));
  const slopes = new Float64Array(way);
  for (let row = 0; row < rows; row++) {
    let mean = 0;
    for (let k = 0; row >= shots && k < way; k++) {
      slopes[k] = ofMarginal[k] + settings.conditionalWeight * slope(data[row * way + k]);
      mean += data[row * way + k] * slopes[k];
    }
    for (let k = 0; k < way; k++) {
      const p = data[row * way + k];
      gradient.data[k * rows + row] =
        row < shots
          ? (settings.supportWeight * (p - Number(labels[row] === k))) / shots
          : (p * (slopes[k] - mean)) / queries;
    }
  }
  return gradient;
}
