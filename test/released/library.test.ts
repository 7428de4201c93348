import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as fewfold from 'fewfold';
import { describe, expect, it } from 'vitest';
import { scratch } from '../support/scratch.js';
import { ROOT } from '../support/shared.js';
import { write } from '../support/toy.js';
import { fixture, RELEASES } from './fixtures.js';

/** The names of the values and of the types that a file of declarations exports. */
function exportsOf(declarations) {
  const matches = (pattern) =>
    [...declarations.matchAll(new RegExp(pattern, 'gm'))].map(([, found]) => found);
  const declared = (kinds) => matches(`^export (?:declare )?(?:${kinds}) (\\w+)`);
  const listed = (start) => matches(`^${start} {(.+)};$`).flatMap((list) => list.match(/\w+(?=,| $)/g));
  return {
    values: [...declared('function|const|class'), ...listed('export')],
    types: [...declared('interface|type'), ...matches('^  \\w+ as (\\w+),$'), ...listed('export type')],
  };
}

describe.each(RELEASES)('since %s,', (release, folder) => {
  const declarations = readFileSync(fixture(folder, 'api.d.ts'), 'utf8');
  const { values, types } = exportsOf(declarations);
  const counts = { ebf3223: [33, 74], '056ff36': [63, 94] }[release];

  it('every released name is still exported', () => {
    expect([values.length, types.length]).toEqual(counts);
    expect(Object.keys(fewfold)).toEqual(expect.arrayContaining(values));
  });

  it("a program that compiled with the released types compiles with today's, without Node's types", () => {
    // Users write these, so whatever was enough must still be. The rest they are handed, and may be handed more.
    const isWritten = (name) =>
      /Options$|^(Config|Plugin|Preprocess|Reporter|Scorer(Type)|ScoringModel|FusionRule|Traits|Binary\w+|Matrix|Tensor|Distance|EncoderChanges|Format|LayerReading|View)$/.test(
        name,
      );
    const lines = [
      "import type * as Now from 'fewfold';",
      "import type * as Then from './then.js';",
      'type Fits<Given extends Wanted, Wanted> = Given;',
      'type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;',
      'type Writable<T> = keyof { [K in keyof T as Same<Pick<T, K>, Readonly<Pick<T, K>>> extends true ? never : K]: 1 };',
      ...values.map((name) => `type Value_${name} = Fits<typeof Now.${name}, typeof Then.${name}>;`),
      ...types.flatMap((name) => {
        const [now, then] = [`Now.${name}`, `Then.${name}`];
        return [
          `type Type_${name} = Fits<${isWritten(name) ? `${then}, ${now}` : `${now}, ${then}`}>;`,
          `type Keys_${name} = Fits<keyof ${then}, keyof ${now}>;`,
          ...(isWritten(name) ? [`type Writable_${name} = Fits<Writable<${then}>, Writable<${now}>>;`] : []),
        ];
      }),
    ];
    const cwd = scratch();
    mkdirSync(join(cwd, 'node_modules'));
    symlinkSync(ROOT, join(cwd, 'node_modules/fewfold'), 'junction');
    write(join(cwd, 'package.json'), { type: 'module' });
    write(join(cwd, 'then.d.ts'), declarations);
    write(join(cwd, 'program.ts'), lines.join('\n'));
    const flags = ['--strict', '--noEmit', '--module', 'nodenext', '--target', 'es2023', 'program.ts'];
    const { stdout, status } = spawnSync(join(ROOT, 'node_modules/.bin/tsc'), flags, {
      cwd,
      encoding: 'utf8',
    });
    expect(stdout.replace(/program\.ts\((\d+),\d+\)/g, (_, line) => lines[line - 1])).toBe('');
    expect(status).toBe(0);
  });
});

it('every function still takes the options of the others', async () => {
  const options = { config: 'a', seed: 1, scorer: 'b', shot: [1], reject: true, onPlan() {}, tuneRows: 5 };
  expect(await fewfold.cache({ ...options, cacheDir: scratch() })).toMatchObject({ cleared: false });
});
