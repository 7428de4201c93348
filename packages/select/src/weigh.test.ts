import { createRandom, matrix } from '@fewfold/core';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { fitLogitWeights } from './weigh.js';

const sum = (values) => values.reduce((total, value) => total + value, 0);

/** The mean negative log-likelihood, with a ridge on weights at unit spread. */
function plainLoss(episodes, weights) {
  // [query][class][member]
  const margins = episodes.flatMap(({ logits, labels }) =>
    labels.map((label, row) =>
      Array.from({ length: logits[0].cols }, (_, col) =>
        logits.map(({ cols, data }) => data[row * cols + col] - data[row * cols + label]),
      ),
    ),
  );
  const pairs = margins.flat();
  const ridge = weights.map(
    (w, m) => (0.025 * w ** 2 * sum(pairs.map((pair) => pair[m] ** 2))) / pairs.length,
  );
  const losses = margins.map((query) =>
    Math.log(sum(query.map((pair) => Math.exp(sum(pair.map((margin, m) => weights[m] * margin)))))),
  );
  return (sum(losses) + sum(ridge)) / margins.length;
}

it('finds the least loss by the plain formula, for any number of members and mixed ways', () => {
  fc.assert(
    fc.property(fc.nat(), fc.integer({ min: 1, max: 7 }), (seed, members) => {
      const random = createRandom(seed, '');
      const episodes = [2, 5, 3, 4].map((way) => {
        const labels = Array.from({ length: 1 + random.int(12) }, () => random.int(way));
        // The members share most of their noise, which a wrong Hessian would not get past.
        const shared = matrix(labels.length, way, () => 4 * random.normal()).data;
        const score = (row, col) =>
          shared[row * way + col] + random.normal() + 3 * Number(labels[row] === col);
        return { labels, logits: Array.from({ length: members }, () => matrix(labels.length, way, score)) };
      });
      const { weights, loss } = fitLogitWeights(episodes);
      expect(loss).toBeCloseTo(plainLoss(episodes, weights), 9);
      for (const [m, weight] of weights.entries()) {
        for (const moved of [weight + 1e-3, Math.max(0, weight - 1e-3)])
          expect(plainLoss(episodes, weights.with(m, moved))).toBeGreaterThan(loss - 1e-8);
      }
    }),
    { numRuns: 30 },
  );
});
