import { createRandom } from '@fewfold/core';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { apart, foldsOf } from './folds.js';
import { SupportFolds } from './support-folds.js';
import { validationFor } from './validator.js';

const random = createRandom(0, '');
const splitOf = (sizes) =>
  sizes.map((size, c) => ({
    name: `${c}`,
    images: Array.from({ length: size }, (_, i) => ({ id: 1000 * c + i })),
  }));
const ids = (images) => images.flat().map(({ id }) => id);

it('makes each image a query once, and never leaves a class without support', () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: 1, max: 12 }), { minLength: 2, maxLength: 6 }), (sizes) => {
      const split = splitOf(sizes);
      const folds = foldsOf(split, 5, createRandom(0, ''));
      const heldOut = split.filter(({ images }) => images.length > 1).map(({ images }) => images);
      expect(ids(folds.flatMap(({ queries }) => queries)).sort()).toEqual(ids(heldOut).sort());
      for (const { support, queries } of folds) {
        expect(support.every(({ length }) => length > 0)).toBe(true);
        expect(ids(support).filter((id) => ids(queries).includes(id))).toEqual([]);
      }
    }),
  );
});

it('validates on the nearest task that val can give', () => {
  const task = { way: 5, shot: 2, query: 15 };
  expect(validationFor(splitOf([20, 20, 20, 20, 20, 3]), task, 0).shape).toEqual(task);
  expect(validationFor(splitOf([20, 20, 6, 2]), task, 0).shape).toEqual({ way: 3, shot: 2, query: 4 });
  expect(validationFor(splitOf([20, 2]), task, 0)).toBeUndefined();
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

it('leaks no image and no group, also where groups span classes', () => {
  const patients = fc.array(fc.nat(7), { minLength: 1, maxLength: 12 });
  fc.assert(
    fc.property(fc.array(patients, { minLength: 2, maxLength: 5 }), (shape) => {
      const split = splitOf(shape.map(({ length }) => length));
      const [images, patientOf] = [split.flatMap((each) => each.images), shape.flat()];
      const groups = new Map(images.map((image, i) => [image, images[patientOf.indexOf(patientOf[i])]]));
      const grouped = [...foldsOf(split, 5, random, groups), ...new SupportFolds(split, 0, groups).episodes];
      for (const { support, queries } of grouped) {
        const learnt = support.flat().map((image) => groups.get(image));
        expect(queries.flat().filter((image) => learnt.includes(groups.get(image)))).toEqual([]);
        expect(support.every(({ length }) => length > 0)).toBe(true);
      }
      const episodes = validationFor(split, { way: 2, shot: 1, query: 3 }, 0)?.episodes ?? [];
      for (const { support, queries } of episodes.slice(0, 20))
        expect(ids(support).filter((id) => ids(queries).includes(id))).toEqual([]);
    }),
    { numRuns: 50 },
  );
});

it('refuses an image or a group that is on both sides', () => {
  const [a, b] = splitOf([2])[0].images;
  const episode = { classes: ['cat'], support: [[a]], queries: [[b]] };
  expect(apart(episode)).toBe(episode);
  expect(() => apart(episode, new Map([[b, a]]))).toThrow('"cat" would be both learnt from and tested on');
  const twice = ['cat', 'dog'].map((name) => ({ name, images: [a, b] }));
  expect(() => validationFor(twice, { way: 2, shot: 1, query: 1 }, 0)).toThrow('listed twice');
});
