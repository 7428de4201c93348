import { createRandom, groupOf, setGroup } from '@fewfold/core';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { metaDatasetEpisodes } from './meta-dataset.js';

const splitOf = (sizes) =>
  sizes.map((size, c) => ({ name: `${c}`, images: Array.from({ length: size }, () => ({ of: `${c}` })) }));
const draw = (sizes, count, random = createRandom(0, 'test')) => [
  ...metaDatasetEpisodes(splitOf(sizes), count, random),
];
const lengths = (lists) => lists.map(({ length }) => length);
const sum = (values) => values.reduce((a, b) => a + b);

it('follows the rules of Triantafillou et al., given the same draws', () => {
  const sizes = fc.array(fc.oneof(fc.integer({ min: 2, max: 30 }), fc.integer({ min: 2, max: 400 })), {
    minLength: 5,
    maxLength: 70,
    size: 'max',
  });
  const property = fc.property(sizes, fc.nat(), (all, seed) => {
    const [random, uniforms] = [createRandom(seed, 'test'), []];
    const watched = {
      int: (bound) => random.int(bound),
      sample: (bound, count) => random.sample(bound, count),
      next: () => uniforms[uniforms.push(random.next()) - 1],
    };
    const [{ classes, support, queries }] = draw(all, 1, watched);
    const own = classes.map((name) => all[name]);
    const q = Math.min(10, Math.floor(Math.min(...own) / 2));
    const beta = 1 - uniforms[0];
    const alphas = uniforms.slice(1).map((u) => Math.log(0.5) + u * (Math.log(2) - Math.log(0.5)));
    const total = Math.min(500, sum(own.map((size) => Math.ceil(beta * Math.min(100, size - q)))));
    const weights = own.map((size, c) => size * Math.exp(alphas[c]));
    const shares = weights.map((weight) => Math.floor((weight / sum(weights)) * (total - own.length)));

    expect(new Set(classes).size).toBe(own.length);
    expect(lengths(queries)).toEqual(own.map(() => q));
    expect(lengths(support)).toEqual(own.map((size, c) => Math.min(1 + shares[c], size - q)));
    for (const [c, name] of classes.entries()) {
      const images = [...support[c], ...queries[c]];
      expect(new Set(images).size).toBe(images.length);
      expect(images.filter((image) => image.of !== name)).toEqual([]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

it.each([
  [8, 8],
  [60, 50],
])('draws the way of %i classes uniformly from 5 to %i', (classes, most) => {
  const counts = new Array(most - 4).fill(0);
  for (const episode of draw(new Array(classes).fill(4), 100 * counts.length))
    counts[episode.classes.length - 5]++;
  expect(counts).toHaveLength(most - 4);
  expect([Math.min(...counts) > 60, Math.max(...counts) < 140]).toEqual([true, true]);
});

it('fills the support set up to 500 images, and no further', () => {
  const totals = draw(new Array(20).fill(200), 200).map(({ support }) => sum(lengths(support)));
  expect(Math.max(...totals)).toBeLessThanOrEqual(500);
  expect(Math.max(...totals)).toBeGreaterThan(490);
  expect(Math.min(...totals)).toBeLessThan(50);
});

it('keeps each group on one side of a task', () => {
  const split = splitOf(new Array(6).fill(40));
  for (const { name, images } of split)
    for (const [i, image] of images.entries()) setGroup(image, `${name}/${i >> 1}`);
  for (const { support, queries } of metaDatasetEpisodes(split, 20, createRandom(0, 'test'))) {
    const seen = new Set(support.flat().map(groupOf));
    expect(queries.flat().filter((image) => seen.has(groupOf(image)))).toEqual([]);
  }
});
