import fc from 'fast-check';
import { expect, it } from 'vitest';
import { createRandom } from '../numeric/random.js';
import { divideClasses, sampleEpisodes } from './episodes.js';

const splitOf = (sizes) =>
  sizes.map((size, c) => ({
    name: `${c}`,
    images: Array.from({ length: size }, (_, i) => ({ id: 1000 * c + i })),
  }));
const ids = (images) => images.flat().map(({ id }) => id);

it('draws the same episodes for ever', () => {
  const [episode] = sampleEpisodes(
    splitOf([9, 9, 9, 9, 9, 9]),
    { way: 2, shot: 1, query: 2 },
    1,
    createRandom(0, 'test episodes'),
  );
  expect([ids(episode.support), ids(episode.queries)]).toMatchInlineSnapshot(`
    [
      [
        3003,
        1004,
      ],
      [
        3007,
        3005,
        1006,
        1001,
      ],
    ]
  `);
});

it('never repeats an image in an episode, and keeps each in its class', () => {
  const split = splitOf(new Array(7).fill(50));
  const size = fc.integer({ min: 1, max: 25 });
  fc.assert(
    fc.property(fc.nat(), fc.integer({ min: 2, max: 7 }), size, size, (seed, way, shot, query) => {
      const [{ classes, support, queries }] = sampleEpisodes(
        split,
        { way, shot, query },
        1,
        createRandom(seed, ''),
      );
      expect(new Set(ids([...support, ...queries])).size).toBe(way * (shot + query));
      classes.forEach((name, c) => {
        expect(ids([support[c], queries[c]]).every((id) => `${Math.floor(id / 1000)}` === name)).toBe(true);
      });
    }),
  );
});

it('divides classes 64 : 16 : 20, with none in two parts', () => {
  const { train, val, test } = divideClasses(splitOf(new Array(100).fill(1)), 5, createRandom(0, ''));
  expect([train.length, val.length, test.length, new Set([...train, ...val, ...test]).size]).toEqual([
    64, 16, 20, 100,
  ]);
});

it('keeps the train classes the same for every way that the others can hold', () => {
  const classes = splitOf(new Array(25).fill(1));
  const parts = [2, 5, 8, 10].map((way) => divideClasses(classes, way, createRandom(0, '')));
  expect(parts.map(({ test, val }) => [test.length, val?.length])).toEqual([
    [5, 5],
    [5, 5],
    [8, 2],
    [10, undefined],
  ]);
  for (const { train } of parts) expect(train).toEqual(parts[0].train);
});
