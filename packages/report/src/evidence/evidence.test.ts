import { createRandom, type Episode } from '@fewfold/core';
import { describe, expect, it } from 'vitest';
import { ClassTally } from './class-tally.js';
import { Reliability } from './reliability.js';
import { Reservoir } from './reservoir.js';

describe('Reliability', () => {
  it('bins answers by confidence, with certainty in the last bin, and weighs the gaps by count', () => {
    const reliability = new Reliability();
    reliability.add({ chosen: [0, 1, 0, 0], confidence: [0.52, 0.58, 0.9, 1] }, [0, 0, 1, 0]);
    expect(reliability.bins.filter(({ count }) => count > 0)).toEqual([
      { count: 2, confidence: expect.closeTo(2 * 0.55), right: 1 },
      { count: 2, confidence: expect.closeTo(2 * 0.95), right: 1 },
    ]);
    expect(reliability.error).toBeCloseTo((0.05 + 0.45) / 2);
  });
});

describe('Reservoir', () => {
  it('keeps early and late items alike', () => {
    const random = createRandom(0, 'test');
    const kept = new Array(10).fill(0);
    for (let trial = 0; trial < 3000; trial++) {
      const reservoir = new Reservoir<number>(3, random);
      for (const item of kept.keys()) reservoir.offer(() => item);
      for (const item of reservoir.items) kept[item]++;
    }
    for (const count of kept) expect(Math.abs(count - 900)).toBeLessThan(90);
  });
});

describe('ClassTally', () => {
  it('follows classes by name from episode to episode, and counts a confusion either way round', () => {
    const episodeOf = (...classes: string[]): Episode => {
      const images = classes.map((_, id) => [{ id }]);
      return { classes, support: images, queries: images };
    };
    const episodes = [episodeOf('fox', 'dog'), episodeOf('dog', 'fox'), episodeOf('owl', 'fox')];
    const choices = [
      [1, 1],
      [1, 0],
      [0, 0],
    ];
    const tally = new ClassTally();
    episodes.forEach((episode, i) => {
      const answers = [choices[i], [0, 1]].map((chosen) => ({ chosen, confidence: [] }));
      tally.add({ episode, labels: [0, 1] }, answers);
    });
    expect(tally.classes).toMatchObject([
      { name: 'fox', queries: 3, right: [0, 3] },
      { name: 'dog', queries: 2, right: [1, 2] },
      { name: 'owl', queries: 1, right: [1, 1] },
    ]);
    expect(tally.mostConfused(1, episodes)).toMatchObject([
      { classes: [{ name: 'dog' }, { name: 'fox' }], mistakes: [3, 0], queries: 4 },
    ]);
  });
});
