import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '@fewfold/core';
import { afterEach, expect, it, vi } from 'vitest';
import { scratch } from '../../../../test/support/scratch.js';
import { Cache } from './cache.js';
import { cacheLimit } from './files.js';

afterEach(() => vi.unstubAllEnvs());

const KEY = sha256('image');
const run = (folder) => new Cache(folder, expect.unreachable);
const has = (cache, name) => cache.embeddings(sha256(name)).read([KEY])[0] !== undefined;

/** Stores 10 kB, and dates it so many hours back. */
function store(cache, name, hours = 0) {
  const store = cache.embeddings(sha256(name));
  store.add(KEY, new Float32Array(2500));
  store.flush();
  const folder = join(cache.folder, 'embeddings-v1', sha256(name));
  if (hours) age(join(folder, readdirSync(folder)[0]), hours);
}

function age(path, hours) {
  const time = new Date(Date.now() - hours * 3.6e6);
  utimesSync(path, time, time);
}

it('drops what was used longest ago, and what a kill left, and nothing that is not its own', () => {
  const folder = scratch();
  for (const [i, name] of ['a', 'b', 'c'].entries()) store(run(folder), name, 9 - i);
  const [notes, killed] = ['notes.txt', `${KEY}.${randomUUID()}.tmp`].map((name) =>
    join(folder, 'embeddings-v1', sha256('c'), name),
  );
  for (const path of [notes, killed]) {
    writeFileSync(path, '');
    age(path, 20);
  }
  vi.stubEnv('FEWFOLD_CACHE_LIMIT', '35kB');
  const beside = run(folder);
  expect([has(run(folder), 'a'), beside.embeddings(sha256('b')).read([sha256('other')])]).toEqual([
    true,
    [undefined],
  ]);
  store(run(folder), 'd');
  expect(['a', 'b', 'c', 'd'].map((name) => has(run(folder), name))).toEqual([true, false, true, true]);
  expect([notes, killed].map(existsSync)).toEqual([true, false]);
  // A process that had listed the dropped entry misses it, and can store it again.
  expect(has(beside, 'b')).toBe(false);
  store(beside, 'b');
  expect(has(run(folder), 'b')).toBe(true);
});

it('keeps all that one run uses, however far past the limit', () => {
  vi.stubEnv('FEWFOLD_CACHE_LIMIT', '1kB');
  const cache = run(scratch());
  for (const name of 'abc') store(cache, name, 1); // as a file server with a slow clock would date them
  expect([...'abc'].map((name) => has(run(cache.folder), name))).toEqual([true, true, true]);
});

it('reads the limit as people write sizes', () => {
  const limitOf = (text) => vi.stubEnv('FEWFOLD_CACHE_LIMIT', text) && cacheLimit();
  expect(['', '1.5 gb', '500M', '2GiB'].map(limitOf)).toEqual([1e10, 1.5e9, 5e8, 2 ** 31]);
  expect(() => limitOf('20')).toThrow('such as 500MB');
});
