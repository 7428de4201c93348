// Soft k-means, as in EASY (Bendou et al., 2022). Each query lends its weight to the classes that it is near, the
// centres move, and so on. Centring on the episode assumes that its queries are balanced.
import { classMeans, similarity, softmaxRows } from '@fewfold/core/toolkit';
import { count, positive } from '../options.js';
import { centredUnits, softMeansOf } from './arithmetic.js';
import { transductiveType } from './method.js';

export const softKMeans = transductiveType({
  settings: { scale: positive('Multiplies the squared distances.'), rounds: count('Moves of the centres.') },
  grid: { scale: [2, 3, 8, 12, 20], rounds: [3, 10] },
  authors: {
    normalize: 'none',
    scoreKind: 'logits',
    defaults: () => ({ scale: 5, rounds: 30 }),
    run({ support, ...raw }, { scale, rounds }) {
      const points = centredUnits([...raw.shots, ...raw.queries]);
      const [shots, queries] = [points.slice(0, raw.shots.length), points.slice(raw.shots.length)];
      const softMeans = softMeansOf({ support, shots, queries });
      const metric = { distance: 'squared-euclidean', temperature: 1 / scale } as const;
      let logits = similarity(queries, classMeans(shots, support), metric);
      for (let round = 0; round < rounds; round++)
        logits = similarity(queries, softMeans(softmaxRows(logits)), metric);
      return logits;
    },
  },
});
