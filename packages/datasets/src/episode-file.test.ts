import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readEpisodes, writeEpisodes } from './episode-file.js';
import { open, writeFolder, writeZip } from './testing.js';

const { dataset } = await open(writeZip({ 'test/a/1.png': '', 'test/a/2.png': '', 'test/b/1.png': '' }));
const [a1, a2, b1] = ['a/1', 'a/2', 'b/1'].map((name) => `test/${name}.png`);
const GOOD = { Support: [[b1], [a1]], Query: [[], [a2]] };

const fileOf = (document: unknown) => join(writeFolder({ 'e.json': JSON.stringify(document) }), 'e.json');

it("reads P>M>F's list, naming classes as the dataset does, and writes version 1", () => {
  const path = fileOf([GOOD, GOOD]);
  const episodes = readEpisodes(path, dataset);
  expect(episodes[0].queries[1][0]).toBe(dataset.test?.[0].images[1]);
  writeEpisodes(path, episodes.values());
  const written = { classes: ['b', 'a'], ...GOOD };
  expect(JSON.parse(readFileSync(path, 'utf8'))).toEqual({ version: 1, episodes: [written, written] });
  expect(readEpisodes(path, dataset)).toEqual(episodes);
});

it.each([
  [{ version: 2, episodes: [] }, 'has format version 2, and this release reads up to 1'],
  [GOOD, 'is not an episode file'],
  [null, 'is not an episode file'],
  [[], 'holds no episodes'],
  [[GOOD, null], /episode 2 of .*e.json: "Support" must hold one list/],
  [[{ ...GOOD, Query: [a2] }], '"Query" must hold one list'],
  [[{ ...GOOD, Query: [[a2]] }], '"Support" has 2 classes, but "Query" has 1'],
  [[{ ...GOOD, Support: [[b1], []] }], 'class 2 has no support image'],
  [[{ ...GOOD, Query: [[], []] }], 'it has no queries'],
  [[{ ...GOOD, classes: ['a'] }], '"classes" must hold 2 names'],
  [[{ ...GOOD, Query: [[], ['gone.png']] }], /episode 1 of .* has no image "gone.png"/],
])('refuses %j', (document, message) => {
  expect(() => readEpisodes(fileOf(document), dataset)).toThrow(message);
});
