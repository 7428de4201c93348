import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import * as toolkit from '@fewfold/core/toolkit';
import * as selectToolkit from '@fewfold/select/toolkit';
import * as fewfold from 'fewfold';
import { expect, it } from 'vitest';
import { ROOT } from './support/shared.js';

const ALLOWED = {
  core: [],
  onnx: ['core'],
  datasets: ['core'],
  vision: ['core', 'datasets', 'datasets/buffers', 'onnx'],
  select: ['core'],
  adapters: ['core/toolkit'],
  methods: ['core/toolkit', 'select/toolkit'],
  simforest: ['core/toolkit'],
  gbrff: ['core/toolkit'],
  tabular: ['core', 'gbrff'],
  pretrain: ['core', 'datasets', 'onnx', 'vision'],
  report: ['core', 'datasets', 'onnx', 'vision'],
  serve: ['core'],
  app: [
    'adapters',
    'core',
    'core/toolkit',
    'datasets',
    'gbrff',
    'methods',
    'onnx',
    'pretrain',
    'report',
    'select',
    'select/toolkit',
    'serve',
    'simforest',
    'tabular',
    'vision',
  ],
  cli: ['app'],
};

const PACKAGES = join(ROOT, 'packages');

/** Each source file of a package, with all that it imports or exports from, types included. */
function sourcesOf(name) {
  const folder = join(PACKAGES, name, 'src');
  return readdirSync(folder, { recursive: true })
    .filter((file) => /(?<!\.test|testing)\.ts$/.test(file))
    .map((file) => {
      const [path, text] = [join(folder, file), readFileSync(join(folder, file), 'utf8')];
      const specifiers = [...text.matchAll(/(?:\bfrom |\bimport ?\(?)'([^']+)'/g)].map((match) => match[1]);
      const local = specifiers.filter((each) => each.startsWith('.'));
      return {
        path,
        text,
        specifiers,
        local: local.map((each) => join(dirname(path), each.replace(/\.js$/, '.ts'))),
      };
    });
}

it.each(readdirSync(PACKAGES))('%s imports only what the table allows, and has no import circle', (name) => {
  const sources = new Map(sourcesOf(name).map((source) => [source.path, source]));
  const packages = [...sources.values()].flatMap(({ specifiers }) =>
    specifiers.flatMap((each) => /^@fewfold\/(.+)/.exec(each)?.[1] ?? []),
  );
  expect(ALLOWED[name]).toEqual(expect.arrayContaining([...new Set(packages)]));

  const cleared = new Set();
  const visit = (path, way) => {
    const route = [...way, path].map((each) => relative(PACKAGES, each)).join(' → ');
    expect(sources.has(path), `it leaves the package: ${route}`).toBe(true);
    expect(way.includes(path), `a circle: ${route}`).toBe(false);
    if (!cleared.has(path)) for (const next of sources.get(path).local) visit(next, [...way, path]);
    cleared.add(path);
  };
  for (const path of sources.keys()) visit(path, []);
});

it('the command line imports the library lazily', () => {
  for (const { text } of sourcesOf('cli')) expect(text).not.toMatch(/^import (?!type)[^;]*'@fewfold/m);
});

it('the library imports the server lazily', () => {
  for (const { text } of sourcesOf('app'))
    expect(text).not.toMatch(/^(im|ex)port (?!type)[^;]*'@fewfold\/serve'/m);
});

it('third parties can import all that built-in scorers can', () => {
  expect(Object.keys(toolkit)).toEqual(expect.arrayContaining(['createPairScorer', 'trainMean']));
  expect(Object.keys(fewfold)).toEqual(expect.arrayContaining(Object.keys({ ...toolkit, ...selectToolkit })));
});

it('core knows no scorer by name', () => {
  for (const { text } of sourcesOf('core')) expect(text).not.toMatch(/centroid|protonet|simforest['"`:]/);
});

it('the library knows no scorer by name, apart from the entries that it writes into a configuration', () => {
  const writers = /init\.ts|pretrain\.ts|built-in\.ts|plugins\.ts/;
  const named = /['`](self|centroid|whitened|linear|episode|relationnet|protonet|infopatch)[':]/;
  const lines = sourcesOf('app').flatMap(({ path, text }) => (writers.test(path) ? [] : text.split('\n')));
  expect(lines.filter((line) => named.test(line) && !/^\s*(\/\/|\/?\*)|csvLine/.test(line))).toEqual([]);
});
