import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { createRandom, scoreTask, supportSet, toArrays, validateOptions } from '@fewfold/core';
import { methodsPlugin } from '@fewfold/methods';
import { beforeAll, describe, expect, it } from 'vitest';
import { PYTHON, ROOT } from './support/shared.js';

/** "Images" are their own embeddings, and the only train image is the train mean. */
async function scoresOf(name, options, { support, queries, mean }) {
  const context = {
    encoder: async () => ({ borrow: async (images) => images.map((image) => Float32Array.from(image)) }),
    split: async () => [{ name: 'train', images: [mean] }],
    fitted: (_, fit) => fit(),
    random: (purpose) => createRandom(0, purpose),
  };
  const type = methodsPlugin().scorers[name];
  const model = await type.create(validateOptions(type.options, { encoder: 'e', ...options }, name), context);
  return toArrays(await scoreTask(model, { support: supportSet(support), queries })).flat();
}

describe.skipIf(!PYTHON)('on balanced and unbalanced episodes of 1, 3 and 5 shots', () => {
  let cases = [];
  beforeAll(() => {
    const env = { ...process.env, OMP_NUM_THREADS: '1', OPENBLAS_NUM_THREADS: '1' };
    cases = JSON.parse(
      execFileSync(PYTHON, [join(ROOT, 'test/support/transductive.py')], { env, encoding: 'utf8' }),
    );
  });

  async function expectScores(name, variant) {
    const wanted = cases.flatMap((task, number) =>
      task.expected
        .filter(([type, options]) => type === name && options.variant === variant)
        .map(([, options, scores]) => ({ task, number, options, scores: scores.flat() })),
    );
    expect(wanted.length).toBeGreaterThanOrEqual(4);
    for (const { task, number, options, scores } of wanted) {
      const found = await scoresOf(name, options, task);
      const gap = Math.max(...scores.map((score, i) => Math.abs(score - found[i])));
      expect.soft(gap, `episode ${number} with ${JSON.stringify(options)}`).toBeLessThan(2e-4);
    }
  }

  it.each(['bdcspn', 'laplacianshot', 'ptmap', 'tim'])("%s gives EasyFSL's scores in that variant", (name) =>
    expectScores(name, 'easyfsl'),
  );

  const inductive = ['self', 'whitened', 'centroid', 'linear'];
  it.each(Object.keys(methodsPlugin().scorers).filter((name) => !inductive.includes(name)))(
    "%s gives the scores of its authors' arithmetic in NumPy",
    (name) => expectScores(name, undefined),
  );
});
