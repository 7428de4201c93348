import { Ajv } from 'ajv';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { configSchema } from './config-schema.js';
import { isPlainlyValid } from './plainly-valid.js';

const ajv = new Ajv({ allErrors: true, useDefaults: true, strict: false });

const SOUND = {
  version: 1,
  data: { train: 'a', test: 'b' },
  plugins: ['./knn.js'],
  encoders: {
    one: {
      path: 'a.onnx',
      pool: 'mean',
      views: ['plain', 'mirror'],
      preprocess: { resize: [8, 9], std: [0.5] },
    },
    two: { path: 'b.onnx', flip: true, preprocess: 'imagenet' },
  },
  scorers: { near: { type: 'protonet', byShot: { 5: { temperature: 2 } } } },
};

const pathsIn = (value) =>
  typeof value === 'object'
    ? Object.keys(value).flatMap((key) => [[key], ...pathsIn(value[key]).map((rest) => [key, ...rest])])
    : [];

it('agrees with Ajv on a configuration with any one value changed, renamed or removed', () => {
  const schema = configSchema();
  const check = ajv.compile(schema);
  const values = [
    undefined,
    null,
    true,
    0,
    -1,
    1,
    2.5,
    20_000,
    Number.NaN,
    '',
    'plain',
    [],
    [1, 2, 3, 4],
    {},
  ];
  const verdicts = new Set();
  for (const path of pathsIn(SOUND)) {
    for (const change of [...values.map((value) => ({ value })), { key: 'auto' }, { key: '0:' }]) {
      const config = structuredClone(SOUND);
      const [parent, key] = [path.slice(0, -1).reduce((inner, step) => inner[step], config), path.at(-1)];
      if (change.key) parent[change.key] = parent[key];
      parent[key] = change.value;
      const verdict = isPlainlyValid(schema, config);
      expect(verdict, JSON.stringify([path, change])).toBe(check(config));
      verdicts.add(verdict);
    }
  }
  expect(verdicts.size).toBe(2);
});

it('fills in defaults as Ajv does, each with a copy of its own', () => {
  const properties = { a: { type: 'integer', default: 3 }, b: { default: ['x'] }, c: { type: 'string' } };
  const schema = { type: 'object', required: ['a'], properties };
  const check = ajv.compile(schema);
  fc.assert(
    fc.property(fc.dictionary(fc.constantFrom('a', 'b', 'c'), fc.jsonValue({ maxDepth: 1 })), (given) => {
      const [ours, theirs] = [structuredClone(given), structuredClone(given)];
      expect([isPlainlyValid(schema, ours), ours]).toEqual([check(theirs), theirs]);
      expect(ours.b).not.toBe(properties.b.default);
    }),
  );
});

it('leaves a keyword that it does not know to Ajv', () => {
  expect(isPlainlyValid({ type: 'number', multipleOf: 2 }, 4)).toBe(false);
});
