import { describe, expect, it } from 'vitest';
import { graphOf, rounded, scoresOf } from '../../../test/support/scores-of.js';
import { episode } from './episode.js';
import { feat } from './feat.js';
import { infopatch } from './infopatch.js';
import { matchingnet } from './matchingnet.js';
import { protonet } from './protonet.js';
import { relationnet } from './relationnet.js';

const encoder = 'e';
/** Unequal shots, and embeddings of unequal length. The prototypes are (3, 4) and (0, 2). */
const task = {
  support: [
    [
      [6, 0],
      [0, 8],
    ],
    [[0, 2]],
  ],
  queries: [[3, 0]],
};
const scores = async (type, options, more = {}) =>
  rounded(await scoresOf(type, { encoder, ...options }, { ...task, ...more }))[0];

it.each([
  ['squared-euclidean', [-8, -6.5]],
  ['euclidean', [-2, -1.8028]],
  ['cosine', [0.3, 0]],
  ['dot', [4.5, 0]],
  ['projection', [0.9, 0]],
])('protonet divides the %s score by the temperature', async (distance, expected) => {
  expect(await scores(protonet, { distance, temperature: 2 })).toEqual(expected);
});

it('infopatch averages before it normalises', async () => {
  expect(await scores(infopatch, {})).toEqual([4.2, 0]);
});

it("matchingnet's three variants are three classifiers", async () => {
  const share = (top) => (Math.exp(top) + 1) / (Math.exp(top) + 2);
  expect([await scores(matchingnet, {})]).toEqual(rounded([[share(1), 1 - share(1)]]));
  expect(await scores(matchingnet, { variant: 'sha-lab' })).toEqual([3, 0]);
  expect([await scores(matchingnet, { variant: 'easyfsl' })]).toEqual(
    rounded([[share(3), 1 - share(3)].map((p) => Math.log(p + 1e-6))]),
  );
});

it('feat adapts the class means, and leaves the queries alone', async () => {
  const graph = graphOf({ x: [null, null, 2] }, [], ({ x }) => [x[0].map((value) => value + 1)]);
  expect(await scores(feat, { head: 'h' }, { graph })).toEqual([-26, -13]);
  expect(graph.calls).toEqual([{ x: [[3, 4, 0, 2]] }]);
});

describe('relationnet', () => {
  const head = (rows) => graphOf({ pairs: [rows, 4] }, [], ({ pairs }) => pairs.map(([first]) => first / 10));

  it.each([
    ['sum', [6, 8]],
    ['mean', [3, 4]],
  ])('puts the %s of the shots before the query', async (pool, pooled) => {
    const graph = head(null);
    await scores(relationnet, { head: 'h', pool }, { graph });
    expect(graph.calls).toEqual([
      {
        pairs: [
          [...pooled, 3, 0],
          [0, 2, 3, 0],
        ],
      },
    ]);
  });

  it('feeds a head with a fixed batch in turns, unless it uses batch statistics', async () => {
    expect(await scores(relationnet, { head: 'h' }, { graph: head(1) })).toEqual([0.6, 0]);
    expect(await scores(relationnet, { head: 'h' }, { graph: head(5) })).toEqual([0.6, 0]);
    await expect(
      scores(relationnet, { head: 'h', batchStatistics: true }, { graph: head(5) }),
    ).rejects.toThrow('exactly 5 pairs');
  });
});

describe('episode', () => {
  const images = (rows) => [rows, 1, 1, 1];
  const given = {
    support: [
      [[1], [2], [3]],
      [[4], [5], [6]],
    ],
    queries: [[7], [8], [9]],
  };
  const run = (options, graph) =>
    scoresOf(episode, { path: 'p', preprocess: {}, scoreKind: 'logits', ...options }, { ...given, graph });
  const twice = (rows) => rows.map(([value]) => [value, -value]);

  it('stacks shot-major rows, and pads the last chunk of queries', async () => {
    const graph = graphOf({ x: images(null) }, [null, null], ({ x }) => twice(x.slice(6, 8)));
    expect(await run({ order: 'shot-major', way: 2, shot: 3, totalQueries: 2 }, graph)).toEqual(
      twice(given.queries),
    );
    expect(graph.calls.map(({ x }) => x.join(''))).toEqual(['14253678', '14253699']);
  });

  it('feeds support, query and labels by what they are, in any order', async () => {
    const graph = graphOf(
      { query: images(null), labels: [null], support: images(null) },
      [null, null],
      ({ query }) => twice(query),
    );
    await run({ order: 'shot-major' }, graph);
    expect(Object.values(graph.calls[0]).map((rows) => rows.join(''))).toEqual(['789', '010101', '142536']);
  });

  it('insists on what is baked in, and holds the user to what the graph shows', async () => {
    const dynamic = graphOf({ x: images(null) }, [null, null], ({ x }) => twice(x.slice(6, 8)));
    await expect(run({}, dynamic)).rejects.toThrow('Give "way" and "shot"');
    await expect(run({ way: 2, shot: 3 }, dynamic)).rejects.toThrow('Set "totalQueries": 2');
    await expect(run({ shot: 2 }, graphOf({ x: images(8) }, [2, 2]))).rejects.toThrow(
      '"shot" is 2, but the graph was exported with 3',
    );
  });
});
