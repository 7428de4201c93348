import { statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '@fewfold/core';
import { digestOf, imageFromFile } from '@fewfold/datasets';
import { afterEach, expect, it, vi } from 'vitest';
import { scratch } from '../../../../test/support/scratch.js';
import { recallDigests } from './digests.js';

afterEach(() => vi.useRealTimers());

function setUp() {
  const [path, store] = [join(scratch(), 'a.png'), new Map()];
  writeFileSync(path, 'before');
  const digest = () => {
    const image = imageFromFile(path);
    recallDigests([image], store);
    return digestOf(image);
  };
  return { path, store, digest };
}

it('takes the digest of an unchanged file from the store', () => {
  const { store, digest } = setUp();
  vi.setSystemTime(Date.now() + 60_000);
  expect(digest()).toBe(sha256('before'));
  for (const key of store.keys()) store.set(key, Buffer.from(sha256('planted'), 'hex'));
  expect(digest()).toBe(sha256('planted'));
});

it('sees an edit that keeps the size and the time of modification', () => {
  const { path, digest } = setUp();
  vi.setSystemTime(Date.now() + 60_000);
  utimesSync(path, 1000, 1000);
  digest();
  for (const { ctimeMs } = statSync(path); statSync(path).ctimeMs === ctimeMs; ) {
    writeFileSync(path, 'edited');
    utimesSync(path, 1000, 1000);
  }
  expect(digest()).toBe(sha256('edited'));
});

it('stores nothing for a file that has only just changed', () => {
  const { path, store, digest } = setUp();
  vi.setSystemTime(statSync(path).ctimeMs + 100);
  expect([digest(), store.size]).toEqual([sha256('before'), 0]);
});
