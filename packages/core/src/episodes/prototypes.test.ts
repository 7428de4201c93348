import fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import { matrix } from '../numeric/matrix.js';
import { createRandom } from '../numeric/random.js';
import { DISTANCES, similarity } from '../numeric/similarity.js';
import { classMeans } from '../numeric/vectors.js';
import { supportSet } from './episodes.js';
import { scoreByPrototypes } from './prototypes.js';

const encoderOf = (width, batchStatistics = false) => ({
  width,
  batchStatistics,
  borrow: vi.fn(async (images) => images.map(({ vector }) => vector)),
});

/** Tasks of any way, with unequal shots, that draw on the same few images. */
function tasksOf(seed, width, count) {
  const random = createRandom(seed, '');
  const images = Array.from({ length: 40 }, (_, id) => ({
    id,
    vector: matrix(1, width, () => random.normal()).data,
  }));
  const some = (least, most) => random.sample(40, least + random.int(most)).map((i) => images[i]);
  return Array.from({ length: count }, () => ({
    support: supportSet(some(2, 4).map(() => some(1, 4))),
    queries: some(0, 12),
  }));
}

const vectorsOf = (images) => images.map(({ vector }) => vector);
const plain = (tasks, metric) =>
  tasks.map(({ support, queries }) =>
    similarity(vectorsOf(queries), classMeans(vectorsOf(support.images), support), metric),
  );

it.each(DISTANCES)('equals the plain way to the last bit, for %s', async (distance) => {
  await fc.assert(
    fc.asyncProperty(fc.nat(), fc.integer({ min: 1, max: 40 }), async (seed, width) => {
      const [tasks, encoder, metric] = [
        tasksOf(seed, width, 36),
        encoderOf(width),
        { distance, temperature: 0.3 },
      ];
      // Overlapping calls, and then one with new images, whose rows go where the last one worked.
      const blocks = [tasks, tasks.slice(20), tasksOf(seed + 1, width, 3)];
      const score = (block) => scoreByPrototypes(block, encoder, metric);
      const found = [...(await Promise.all(blocks.slice(0, 2).map(score))), await score(blocks[2])];
      expect(found).toEqual(blocks.map((block) => plain(block, metric)));
    }),
    { numRuns: 8 },
  );
});

it('asks the encoder for each image once', async () => {
  const [tasks, encoder] = [tasksOf(0, 8, 50), encoderOf(8)];
  for (const distance of DISTANCES) await scoreByPrototypes(tasks, encoder, { distance });
  expect(encoder.borrow.mock.calls.map(([images]) => images.length)).toEqual([40]);
});

it.each([
  ['once they have filled it', 2, 2],
  ['at once, where few images come twice', 1, 1],
])('keeps no table of embeddings that are too large: %s', async (_, repeats, blocks) => {
  const wide = new Float32Array(2 ** 19).fill(1);
  const images = Array.from({ length: 40 }, (_, id) => ({ id, vector: wide }));
  const tasks = [0, 20].map((i) => ({
    support: supportSet([[images[i]], [images[i + 1]]]),
    queries: images.slice(i + 2, i + 20),
  }));
  const encoder = encoderOf(wide.length);
  for (const task of tasks.slice(0, blocks)) {
    const [{ data }] = await scoreByPrototypes(Array(repeats).fill(task), encoder, { distance: 'dot' });
    expect([...data]).toEqual(Array(36).fill(wide.length));
  }
  encoder.borrow.mockClear();
  await scoreByPrototypes([tasks[0]], encoder, { distance: 'dot' });
  expect(encoder.borrow).toHaveBeenCalledTimes(2);
});

it('keeps the support and the queries as two batches, where embeddings depend on their batch', async () => {
  const [tasks, encoder] = [tasksOf(0, 8, 3), encoderOf(8, true)];
  await scoreByPrototypes(tasks, encoder, { distance: 'dot' });
  expect(encoder.borrow.mock.calls).toEqual(
    tasks.flatMap(({ support, queries }) => [[support.images], [queries]]),
  );
});

it.each([
  ['a centre', 8, { distance: 'cosine', centre: new Float32Array(8).fill(1) }],
  ['an encoder that is wider than it says', 4, { distance: 'dot' }],
])('is right with %s', async (_, width, metric) => {
  const tasks = tasksOf(0, metric.centre ? 8 : 20, 3);
  expect(await scoreByPrototypes(tasks, encoderOf(width), metric)).toEqual(plain(tasks, metric));
});
