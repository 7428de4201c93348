import fc from 'fast-check';
import { expect, it } from 'vitest';
import { matrix, rowsOf } from './matrix.js';
import { createRandom } from './random.js';
import { DISTANCES, similarity } from './similarity.js';

const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
const squared = (a, b) => a.reduce((sum, value, i) => sum + (value - b[i]) ** 2, 0);
const PLAIN = {
  'squared-euclidean': (q, k) => -squared(q, k),
  euclidean: (q, k) => -Math.sqrt(squared(q, k)),
  cosine: (q, k) => dot(q, k) / Math.sqrt(dot(q, q) * dot(k, k)),
  dot,
  projection: (q, k) => dot(q, k) / Math.sqrt(dot(k, k)),
};

it.each(DISTANCES)('the kernel for %s equals the plain formula', (distance) => {
  const size = (max) => fc.integer({ min: 1, max });
  fc.assert(
    fc.property(fc.nat(), size(9), size(9), size(70), fc.boolean(), (seed, rows, cols, width, centred) => {
      const random = createRandom(seed, '');
      const [queries, keys, [centre]] = [rows, cols, 1].map((count) =>
        rowsOf(matrix(count, width, () => random.normal())),
      );
      const found = similarity(queries, keys, {
        distance,
        temperature: 4,
        centre: centred ? centre : undefined,
      });
      const moved = queries.map((query) => query.map((value, i) => value - (centred ? centre[i] : 0)));
      const expected = moved.flatMap((query) =>
        keys.map((key) => expect.closeTo(PLAIN[distance](query, key) / 4, 4)),
      );
      expect([...found.data]).toEqual(expected);
    }),
  );
});

it('gives a zero vector a cosine of 0', () => {
  expect(similarity([new Float32Array(3)], [Float32Array.of(1, 2, 3)], { distance: 'cosine' }).data[0]).toBe(
    0,
  );
});

it.each(DISTANCES)('gives empty vectors a %s of 0', (distance) => {
  const empty = Array.from({ length: 5 }, () => new Float32Array(0));
  expect([...similarity(empty, empty, { distance }).data].map(Math.abs)).toEqual(Array(25).fill(0));
});

it.each(DISTANCES)('gives the same bits for %s in one large product as pair by pair', (distance) => {
  const random = createRandom(0, '');
  // Triangular, and long enough to be taken in several tiles and bands.
  const vectors = rowsOf(matrix(150, 600, (row, col) => (col < 4 * row ? random.normal() : 0)));
  const dense = rowsOf(matrix(150, 600, () => random.normal()));
  for (const queries of [vectors, dense]) {
    const { data } = similarity(queries, vectors, { distance });
    for (let pair = 0; pair < data.length; pair += 37) {
      const [query, key] = [queries[Math.floor(pair / 150)], vectors[pair % 150]];
      // A dense key beside it keeps its zeros in the sum.
      expect(data[pair]).toBe(similarity([query], [key, dense[0]], { distance }).data[0]);
    }
  }
});
