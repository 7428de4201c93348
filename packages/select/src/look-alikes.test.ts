import { createRandom, unit } from '@fewfold/core';
import { expect, it } from 'vitest';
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
