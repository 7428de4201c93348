// Soft k-means, as in EASY (Bendou et al., 2022). Each query lends its weight to the classes that it is near, the
// centres move, and so on. Centring on the episode assumes that its queries are balanced.
import { similarity } from '@fewfold/core/toolkit';
import { count, positive } from '../options.js';
import { centredUnits, mixerOf, softKMeans } from './arithmetic.js';
import { transductiveType } from './method.js';

export const softKMeansType = transductiveType({
  settings: { scale: positive('Multiplies the squared distances.'), rounds: count('Moves of the centres.') },
  grid: { scale: [2, 3, 8, 12, 20], rounds: [3, 10] },
  authors: {
    normalize: 'none',
    scoreKind: 'logits',
    defaults: () => ({ scale: 5, rounds: 30 }),
    run({ support, ...raw }, { scale, rounds }) {
      const points = centredUnits([...raw.shots, ...raw.queries]);
      const [queries, mix] = [points.slice(raw.shots.length), mixerOf(points)];
      const metric = { distance: 'squared-euclidean', temperature: 1 / scale } as const;
      return softKMeans(support, queries.length, rounds, (mixtures) =>
        similarity(queries, mix(mixtures), metric),
      );
    },
  },
});
