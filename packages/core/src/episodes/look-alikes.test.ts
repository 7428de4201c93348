import fc from 'fast-check';
import { expect, it } from 'vitest';
import { keepThreshold } from '../fusion/calibration.js';
import { createRandom } from '../numeric/random.js';
import { unit } from '../numeric/vectors.js';
import { foldsOf } from './folds.js';
import { groupsOf, radiiOf } from './look-alikes.js';

const random = createRandom(0, '');
const near = (vector, spread) => vector.map((value) => value + spread * random.normal());
const anywhere = () => near(new Float32Array(384), 1);
const sizesOf = (classes) => {
  const units = classes.map((vectors) => vectors.map((vector) => unit(vector)));
  return units.map((vectors) => {
    const groups = groupsOf(vectors, radiiOf(units));
    return [...new Set(groups)].map((group) => groups.filter((each) => each === group).length);
  });
};

it('finds bursts', () => {
  const bursts = (...sizes) => {
    const centre = anywhere();
    return sizes.flatMap((length) => {
      const scene = near(centre, 0.8);
      return Array.from({ length }, () => near(scene, 0.2));
    });
  };
  const sizes = [[4, 1, 3, 2], [5, 5], [1]];
  expect(sizesOf(sizes.map((each) => bursts(...each)))).toEqual(sizes);
});

it.each([0.1, 2])('leaves independent images apart, in classes of the spread %f', (spread) => {
  const classes = [anywhere(), anywhere()].map((centre) =>
    Array.from({ length: 12 }, () => near(centre, spread)),
  );
  expect(sizesOf(classes).flat()).toEqual(new Array(24).fill(1));
});

it('holds out each group once and whole, and never all of a class', () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 5 }), { minLength: 1, maxLength: 8 });
  fc.assert(
    fc.property(fc.array(sizes, { minLength: 2, maxLength: 4 }), (shape) => {
      const nested = shape.map((own) =>
        own.map((length) => Array.from({ length }, () => ({ id: random.next() }))),
      );
      const groups = new Map(nested.flat().flatMap((group) => group.map((image) => [image, group[0]])));
      const folds = foldsOf(
        nested.map((own) => ({ name: '', images: own.flat() })),
        5,
        random,
        groups,
      );
      for (const [label, own] of nested.entries()) {
        for (const group of own) {
          const holds = (side) =>
            folds.filter((fold) => group.every((image) => fold[side][label].includes(image))).length;
          const out = own.length > 1 ? 1 : 0;
          expect([holds('queries'), holds('support')]).toEqual([out, folds.length - out]);
        }
      }
    }),
  );
});

it.each([
  [0.95, 18, undefined],
  [0.95, 19, 1],
  [0.9, 9, 1],
  [0.9, 99, 10],
  [0.5, 4, 2],
])('to keep %f of new scores, %i known ones are cut at their rank %s', (keep, length, rank) => {
  expect(keepThreshold(random.shuffle(Array.from({ length }, (_, i) => i + 1)), keep)?.value).toBe(rank);
});
