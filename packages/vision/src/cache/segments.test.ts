import { sha256 } from '@fewfold/core';
import { expect, it } from 'vitest';
import { scratch } from '../../../../test/support/scratch.js';
import { Cache } from './cache.js';

it('holds one copy of a segment, however many calls read from it', () => {
  const folder = scratch();
  const open = () => new Cache(folder, () => {}).embeddings(sha256('encoder'));
  const [writer, reader] = [open(), open()];
  const digests = ['a', 'b'].map(sha256);
  for (const [i, digest] of digests.entries()) writer.add(digest, new Float32Array(4096).fill(i));
  writer.flush();
  const [[first], [second]] = digests.map((digest) => reader.read([digest]));
  expect([first[0], second[0]]).toEqual([0, 1]);
  expect(second.buffer).toBe(first.buffer);
});
