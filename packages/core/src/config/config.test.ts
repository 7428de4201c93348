import { describe, expect, it } from 'vitest';
import { Registry } from '../container/registry.js';
import { recipeOf } from './scorer-names.js';
import { validateConfig } from './validate.js';

const typeOf = (role) => ({
  role,
  options: { required: ['encoder'], properties: { encoder: {}, k: { type: 'integer', default: 1 } } },
  variants: { wide: { k: 9 } },
  create() {},
});
const provider = (builtIn, scorers, fusions) => ({
  plugin: { name: 'p', scorers, fusions },
  builtIn,
  fingerprint: '',
});
const builtIn = provider(
  true,
  { old: typeOf('baseline'), later: typeOf('baseline') },
  { later: { fuse() {} } },
);
const registry = new Registry([builtIn], ['old', 'mean', 'flip']);
const config = {
  version: 1,
  encoders: { net: { path: 'a' }, wide: { path: 'b' } },
  scorers: {
    mine: { type: 'old', encoder: 'net', role: 'plugin', byShot: { 5: { k: 5 } } },
    later: { type: 'old', encoder: 'net' },
  },
};

describe('a name', () => {
  it.each([
    ['mine', 1, { type: 'old', role: 'plugin', options: { encoder: 'net', k: 1 }, modifiers: [] }],
    ['mine', 5, { options: { k: 5 } }],
    ['mine:flip:wide:flip', 5, { options: { k: 9 }, modifiers: ['flip'] }],
    ['old:wide', 1, { role: 'baseline', options: { encoder: 'wide', k: 1 } }],
    ['later:net', 1, { type: 'later' }],
    ['later:wide', 1, { type: 'old', options: { encoder: 'net', k: 9 } }],
  ])('%s at %i shots', (name, shot, recipe) => {
    expect(recipeOf(name, config, registry, shot)).toMatchObject(recipe);
  });

  it.each([
    ['mien', 'Did you mean "mine"?'],
    ['old', 'write "old:net"'],
    ['mine:flop', 'unknown variant "flop". Did you mean "flip"?'],
  ])('%s is refused', (name, message) => {
    expect(() => recipeOf(name, config, registry)).toThrow(message);
  });
});

describe("a user's type or rule", () => {
  it('wins over a built-in name that is not reserved', () => {
    const own = provider(false, { later: typeOf('plugin') }, { later: { fuse() {} } });
    const both = new Registry([builtIn, own], ['old']);
    expect([both.scorerType('later').provider, both.fusionRule('later').provider]).toEqual([own, own]);
    expect(both.types.get('later').role).toBe('plugin');
  });

  it("may not take a reserved name, or another user's", () => {
    const [old, twin] = ['old', 'twin'].map((name) => provider(false, { [name]: typeOf('plugin') }));
    expect(() => new Registry([builtIn, old], ['old'])).toThrow('"old" exists already');
    expect(() => new Registry([twin, twin], [])).toThrow('"twin" exists already');
  });
});

it.each([
  [{}, 'Add "version": 1.'],
  [{ version: 1, scorer: {} }, 'Did you mean "scorers"?'],
  [{ version: 1, encoders: { a: { path: 'a', pool: 'max' } } }, 'at encoders.a.pool: unknown value "max"'],
  [{ version: 1, encoders: { 'a:b': { path: 'a' } } }, 'a name without ":"'],
])('the configuration %j is refused', (content, message) => {
  expect(() => validateConfig(content, 'file')).toThrow(message);
});
