import fc from 'fast-check';
import { expect, it } from 'vitest';
import type { Split } from '../contracts.js';
import { createRandom } from '../numeric/random.js';
import { flatten, sampleEpisodes, usableClasses } from './episodes.js';
import { groupOf, setGroup } from './grouped.js';

/** Each class as the groups of its images. */
function splitOf(classes: readonly (readonly (string | undefined)[])[]): Split {
  let id = 0;
  return classes.map((groups, label) => ({
    name: `class ${label}`,
    images: groups.map((group) => {
      const image = { id: id++ };
      if (group !== undefined) setGroup(image, group);
      return image;
    }),
  }));
}

const draw = (split: Split, shot: number, query: number, seed = 0) => [
  ...sampleEpisodes(split, { way: 2, shot, query }, 20, createRandom(seed, 'test')),
];

it('takes support and queries from different groups, even across classes', () => {
  const extra = fc.array(fc.constantFrom('a', 'b', 'c', 'd', undefined), { maxLength: 12 });
  fc.assert(
    fc.property(fc.array(extra, { minLength: 2, maxLength: 4 }), fc.nat(), (classes, seed) => {
      const split = splitOf(classes.map((groups) => [...'aabbb', ...groups]));
      for (const { support, queries } of draw(split, 2, 3, seed)) {
        expect([...support, ...queries].map(({ length }) => length)).toEqual([2, 2, 3, 3]);
        expect(new Set(flatten([...support, ...queries])).size).toBe(10);
        const known = flatten(support).flatMap((image) => groupOf(image) ?? []);
        for (const query of flatten(queries)) expect(known).not.toContain(groupOf(query));
      }
    }),
    { seed: 1, numRuns: 50 },
  );
});

it('draws the usual episodes where no two images share a group', () => {
  const classes = ['abcde', 'fghij', 'klmno'].map((groups) => [...groups]);
  const plain = splitOf(classes.map((groups) => groups.map(() => undefined)));
  expect(draw(splitOf(classes), 1, 2)).toEqual(draw(plain, 1, 2));
});

it('names a class that has enough images but too few groups', () => {
  const warnings: string[] = [];
  const split = splitOf(['aabb', 'ccdd', 'eeeee'].map((groups) => [...groups]));
  const usable = usableClasses(split, 'test', { way: 2, shot: 1, query: 2 }, (text) => warnings.push(text));
  expect(usable).toEqual(split.slice(0, 2));
  expect(warnings.join()).toMatch(/too few groups.*class 2 \(5 in 1 group\)/);
});

it('says that there are too few groups where the classes need them on opposite sides', () => {
  expect(() => draw(splitOf([[...'abb'], [...'baa']]), 1, 2)).toThrow(/too few groups/);
});
