import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { type Encoder, type ScorerContext, silentReporter } from '../context.js';
import type { ImageRef, Split } from '../contracts.js';
import { supportSet } from '../episodes/episodes.js';
import { UnsupportedTaskError } from '../errors.js';
import { fromFloat16Bits, toFloat16Bits } from '../numeric/float16.js';
import { type Matrix, rowsOf, stack, toArrays, type Vector } from '../numeric/matrix.js';
import { createRandom } from '../numeric/random.js';
import type { BinaryLearner } from './binary-classifier.js';
import { roundToHalf } from './pair-fitter.js';
import { batchesOf, crossPairs, differences } from './pair-list.js';
import { type PairOptions, tunedPairOptions } from './pair-options.js';
import { samplePairs } from './pair-sampler.js';
import { createPairScorer } from './pair-scorer.js';
import { sidesOf, summarise } from './pair-summary.js';

const WIDTH = 6;

function classes(sizes: readonly number[], first = 0): Split {
  return sizes.map((length, label) => ({
    name: `class ${label}`,
    images: Array.from({ length }, (_, i) => ({ id: 100 * (first + label) + i })),
  }));
}

const labelOf = ({ id }: ImageRef) => Math.floor(id / 100);

function embeddingOf(image: ImageRef): Vector {
  const [centre, noise] = [createRandom(labelOf(image), 'class'), createRandom(image.id, 'image')];
  return Float32Array.from({ length: WIDTH }, () => centre.normal() + noise.normal() / 4);
}

function contextWith(train: Split | undefined, changes: Partial<ScorerContext> = {}): ScorerContext {
  const borrow = async (images: readonly ImageRef[]) => images.map(embeddingOf);
  const context: Partial<ScorerContext> = {
    ...silentReporter,
    threads: 1,
    encoder: async () => ({ width: WIDTH, borrow }) as Encoder,
    split: async (name) => (name === 'train' ? train : undefined),
    random: (purpose) => createRandom(0, purpose),
    fitted: (_key, fit) => fit(),
  };
  return { ...context, ...changes } as ScorerContext;
}

/** Keeps what it was fitted on, and answers with a weighted sum, in which every column shows. */
function spy(): BinaryLearner & { seen: Matrix[] } {
  const seen: Matrix[] = [];
  const predict = async (rows: Matrix) =>
    Float32Array.from(rowsOf(rows), (row) => row.reduce((sum, value, col) => sum + value * (col + 1), 0));
  return { seen, fit: async (rows) => Uint8Array.of(seen.push(rows)), load: async () => ({ predict }) };
}

const train = classes([9, 9, 9, 9, 1]);
const unseen = classes([5, 5, 5], 10).map(({ images }) => images);
const tasks = [1, 3].map((shot) => ({
  support: supportSet(unseen.map((images, label) => images.slice(0, shot + (label % 2)))),
  queries: unseen.slice(0, shot).map((images) => images[4]),
}));
const options = (changes: Partial<PairOptions>): PairOptions => ({ encoder: 'e', pairs: 40, ...changes });

describe('samplePairs', () => {
  it('spreads pairs evenly, half of them same-class, and never pairs an image with itself', () => {
    const sizes = fc.array(fc.integer({ min: 2, max: 12 }), { minLength: 2, maxLength: 6 });
    fc.assert(
      fc.property(sizes, fc.integer({ min: 1, max: 10 }), (counts, maxShot) => {
        const pairs = samplePairs(classes(counts), 10 * counts.length, maxShot, createRandom(0, 'pairs'));
        for (const {
          isSame,
          query,
          support,
          classes: [own, other],
        } of pairs) {
          expect([labelOf(query), own === other]).toEqual([own, false]);
          expect(new Set(support.map(labelOf))).toEqual(new Set([isSame ? own : other]));
          expect(new Set([query, ...support]).size).toBe(support.length + 1);
          expect(support.length).toBeLessThanOrEqual(maxShot);
        }
        const same = counts.map((_, label) =>
          pairs.filter((pair) => pair.isSame && pair.classes[0] === label),
        );
        expect(same.map(({ length }) => length)).toEqual(counts.map(() => 5));
      }),
    );
  });
});

it('batches crosses within a size, without changing their pairs', () => {
  const shapes = fc.array(fc.tuple(fc.nat(9), fc.integer({ min: 1, max: 5 })));
  fc.assert(
    fc.property(shapes, fc.integer({ min: 1, max: 30 }), (sizes, size) => {
      let next = 0;
      const some = (length: number) => Array.from({ length }, () => Float32Array.of((next++) ** 2));
      const crosses = sizes.map(([queries, means]) => ({ queries: some(queries), means: some(means) }));
      const batches = Array.from(batchesOf(crosses, size), (batch) => [
        ...differences(crossPairs(batch)).data,
      ]);
      expect(batches.flat()).toEqual([...differences(crossPairs(crosses)).data]);
      for (const { length } of batches) expect(length).toBeLessThanOrEqual(Math.max(size, 5));
    }),
  );
});

it('rounds to half precision as the conversion to bits does, ties and tiny values included', () => {
  const ties = fc.tuple(fc.integer({ min: -4095, max: 4095 }), fc.integer({ min: -30, max: 3 }));
  const value = fc.oneof(
    fc.float({ min: -65504, max: 65504, noNaN: true }),
    ties.map(([steps, power]) => steps * 2 ** power),
  );
  fc.assert(
    fc.property(fc.array(value, { minLength: 50 }), (numbers) => {
      const values = Float32Array.from(numbers);
      roundToHalf(values);
      expect([...values]).toEqual(numbers.map((each) => fromFloat16Bits(toFloat16Bits(each)) + 0));
    }),
  );
});

describe('summary features', () => {
  const axes = [0, 1, 2].map((axis) => Float32Array.from([0, 1, 2], (i) => Number(i === axis)));

  it('have their worked values', () => {
    const [query, mean] = sidesOf([axes[0], Float32Array.of(0, 0.5, 0)], axes);
    // Each profile has one high weight among three, in different places: a correlation of −1/2.
    const expected = [0, 1.25, 0.5, 0.5, 0.5, -0.5, -0.5, -0.5, -0.5];
    expect(toArrays(summarise([query], [mean]))).toEqual([expected.map((value) => expect.closeTo(value, 5))]);
  });

  it('treat a hidden landmark as absent', () => {
    const vector = Float32Array.of(3, 2, 1);
    expect(sidesOf([vector], axes, () => [0, -1])).toEqual(sidesOf([vector], axes.slice(1)));
  });
});

describe('createPairScorer', () => {
  it('asks about |query − class mean| for each query and class', async () => {
    const learner = spy();
    const { support, queries } = tasks[0];
    const model = await createPairScorer(options({}), learner, contextWith(train));
    const [query, a, b] = [queries[0], ...unseen[1]].map(embeddingOf);
    const row = query.map((value, i) => Math.abs(value - (a[i] + b[i]) / 2));
    const [expected] = await (await learner.load(new Uint8Array(), 1)).predict(stack([row]));
    expect((await (await model.adapt(support)).score(queries)).data[1]).toBeCloseTo(expected, 4);
  });

  it.each<Partial<PairOptions>>([{}, { features: 'concatenation', normalize: true }, tunedPairOptions])(
    'scores a block of tasks as it scores each query alone, from stored bytes and no dataset, with %o',
    async (changes) => {
      let stored: Promise<Uint8Array> | undefined;
      const fitted: ScorerContext['fitted'] = (_key, fit) => (stored ??= fit());
      const model = await createPairScorer(options(changes), spy(), contextWith(train, { fitted }));
      const restored = await createPairScorer(options(changes), spy(), contextWith(undefined, { fitted }));
      for (const [i, scores] of ((await model.scoreTasks?.(tasks)) ?? [stack([])]).entries()) {
        const classifier = await restored.adapt(tasks[i].support);
        const alone = await Promise.all(tasks[i].queries.map((query) => classifier.score([query])));
        expect(scores).toEqual(stack(alone.map(({ data }) => data)));
      }
    },
  );

  it('rounds the training pairs to half precision on request', async () => {
    const learner = spy();
    for (const precision of ['float32', 'float16'] as const) {
      await createPairScorer(options({ precision }), learner, contextWith(train));
    }
    const [full, half] = learner.seen.map(({ data }) => data);
    expect(half).not.toEqual(full);
    expect(half).toEqual(full.map((value) => fromFloat16Bits(toFloat16Bits(value))));
  });

  it.each([
    [2, 2],
    [2, 2, 2],
    [3, 3, 3, 3, 3, 3],
  ])('has finite summaries with few train classes (%#)', async (...sizes) => {
    const learner = spy();
    const model = await createPairScorer(
      options({ ...tunedPairOptions, pairs: 4 }),
      learner,
      contextWith(classes(sizes)),
    );
    const scores = await (await model.adapt(tasks[0].support)).score(tasks[0].queries);
    expect([...learner.seen[0].data, ...scores.data].filter((value) => !Number.isFinite(value))).toEqual([]);
  });

  it('refuses more pairs than memory can hold, before it embeds any', async () => {
    const context = contextWith(train, { encoder: async () => ({ width: 100_000 }) as Encoder });
    await expect(createPairScorer(options({ pairs: 12800 }), spy(), context)).rejects.toThrow(
      /Lower "pairs"/,
    );
  });

  it('is skipped, with a reason, without two train classes of two images', async () => {
    for (const split of [undefined, classes([5, 1])]) {
      await expect(createPairScorer(options({}), spy(), contextWith(split))).rejects.toThrow(
        UnsupportedTaskError,
      );
    }
  });
});
