import { expect, it } from 'vitest';
import { pack, unpack } from './pack.js';

const format = { name: 'thing', version: 2 };
const value = {
  text: 'é',
  nested: [{ bytes: Uint8Array.of(1) }, Float64Array.of(Math.PI)],
  view: Float32Array.of(1, 2, 3).subarray(1),
};

it('brings typed arrays back as they were', () => {
  expect(unpack(format, pack(format, value))).toEqual(value);
});

it('refuses another format, a newer version and every truncation', () => {
  const bytes = pack(format, value);
  expect(() => unpack({ name: 'other', version: 2 }, bytes)).toThrow('not a saved other');
  expect(() => unpack({ ...format, version: 1 }, bytes)).toThrow('Upgrade fewfold');
  for (let length = 0; length < bytes.length; length++)
    expect(() => unpack(format, bytes.subarray(0, length))).toThrow('damaged');
});
