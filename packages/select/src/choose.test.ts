import { matrix, UnsupportedTaskError } from '@fewfold/core';
import { expect, it } from 'vitest';
import { choose, chooseByAnswers } from './choose.js';
import { SupportFolds } from './support-folds.js';
import { fitLogitWeights } from './weigh.js';

it('keeps the first candidate unless another beats it by the margin', async () => {
  const lossOf = (loss) => loss;
  expect(await choose([1, 0.95, 0.96], lossOf, 0.1)).toBe(1);
  expect(await choose([1, 0.89, 0.88], lossOf, 0.1)).toBe(0.88);
  expect(await choose(['first', 'second'], () => 1)).toBe('first');
});

const split = [0, 1].map((label) => ({
  name: `${label}`,
  images: Array.from({ length: 20 }, (_, i) => ({ label, i })),
}));

/** It is wrong about the first few images of each class, and must never be asked about one that it has learnt. */
const learner = (name, wrong, traits = {}) => ({
  name,
  async modelFor(support) {
    if (wrong === undefined) throw new UnsupportedTaskError(`${name} cannot run.`);
    const score = async (queries) => {
      expect(queries.filter((query) => support.flat().includes(query))).toEqual([]);
      return matrix(queries.length, 2, (q, c) => Number((c === queries[q].label) === queries[q].i >= wrong));
    };
    return { scoreKind: 'logits', traits, adapt: async () => ({ score }) };
  },
});
const chosen = async (...learners) => (await chooseByAnswers(learners, new SupportFolds(split, 0))).name;

it('changes its choice only for clearly more right answers', async () => {
  expect(await chosen(learner('first', 6), learner('a little better', 5))).toBe('first');
  expect(await chosen(learner('first', 6), learner('much better', 1))).toBe('much better');
});

it('passes over what cannot run or sees the other queries, and says why if nothing is left', async () => {
  const unfit = [learner('broken'), learner('peeking', 0, { transductive: true })];
  expect(await chosen(...unfit, learner('plain', 9))).toBe('plain');
  await expect(chosen(...unfit)).rejects.toThrow(/broken cannot run.*"peeking" is transductive/);
});

it('leaves a prior as far as the evidence outweighs it', () => {
  // One query, on which the first member is right by 1 and the second wrong by 1.
  const logits = [1, -1].map((margin) => matrix(1, 2, (_, c) => (c === 0 ? margin : 0)));
  const { weights } = fitLogitWeights([{ logits, labels: [0] }], { weights: [2, 2], strength: 0.5 });
  const pull = 1 / (1 + Math.exp(weights[0] - weights[1]));
  expect(weights).toEqual([expect.closeTo(2 + pull, 4), expect.closeTo(2 - pull, 4)]);
});
