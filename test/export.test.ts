import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { openDataset, sourceOf } from '@fewfold/datasets';
import { buildModel, decodeModel } from '@fewfold/onnx';
import { decodeImage, encodePng } from '@fewfold/vision';
import { bundle, exportBundle, loadBundle, similarity } from 'fewfold';
import sharp from 'sharp';
import { describe, expect, it, onTestFinished } from 'vitest';
import { CHROMIUM, launchChromium } from '../scripts/src/chromium.js';
import { petProject, photo } from './support/pets.js';
import { PYTHON, ROOT, SHARED, shared } from './support/shared.js';
import { node, pluginOf, scorersOf, TOY_CONFIG, toyImage, WIDTH, weights, write } from './support/toy.js';

const { toy, support } = await petProject();
// Noisy, so that the probabilities are not all 0 and 1.
const images = [];
for (const [i, name] of ['cat', 'dog', 'owl', 'yak', 'cat', 'dog', 'owl'].entries())
  images.push(write(toy.path('noisy', `${i}.png`), await toyImage(name, 60 + i, 70)));

const released = (name) => join(ROOT, 'test/released/fixtures', name);
const snippet = (page, language) =>
  new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 's').exec(readFileSync(join(ROOT, 'docs', page), 'utf8'))[1];

/** A head with a fixed number of queries, which it moves towards the support's mean. */
const fullContext = buildModel({
  inputs: [
    { name: 'support', shape: [1, 's', WIDTH] },
    { name: 'query', shape: [1, 4, WIDTH] },
  ],
  outputs: [
    { name: 'keys', shape: [1, 's', WIDTH] },
    { name: 'queries', shape: [1, 4, WIDTH] },
  ],
  nodes: [
    node('Tanh', ['support'], 'keys'),
    node('ReduceMean', ['keys'], 'mean', { axes: [1] }),
    node('Add', ['query', 'mean'], 'queries'),
  ],
});
const relation = (pairs) =>
  buildModel({
    inputs: [{ name: 'pairs', shape: [pairs, 2 * WIDTH] }],
    outputs: [{ name: 'score', shape: [pairs] }],
    nodes: [
      node('MatMul', ['pairs', 'weights'], 'sum'),
      node('Div', ['sum', 'scale'], 'small'),
      node('Sigmoid', ['small'], 'score'),
    ],
    initializers: [weights(5, [2 * WIDTH]), { name: 'scale', shape: [], data: Float32Array.of(20) }],
  });
write(toy.path('context.onnx'), fullContext);
write(toy.path('relation.onnx'), relation('n'));
write(toy.path('relation-5.onnx'), relation(5));

const forest = { type: 'simforest', encoder: 'a', pairs: 400 };
const SCORERS = {
  protonet: TOY_CONFIG.scorers.protonet,
  euclidean: { type: 'protonet', encoder: 'a', distance: 'euclidean' },
  infopatch: { type: 'infopatch', encoder: 'a' },
  knagg: { type: 'matchingnet', encoder: 'a' },
  'sha-lab': { type: 'matchingnet', encoder: 'a', variant: 'sha-lab' },
  'full-context': { type: 'matchingnet', encoder: 'a', variant: 'easyfsl', head: 'context.onnx' },
  relationnet: { type: 'relationnet', encoder: 'a', head: 'relation.onnx', pool: 'mean' },
  'five-pairs': { type: 'relationnet', encoder: 'a', head: 'relation-5.onnx', pool: 'mean' },
  centroid: { type: 'centroid', encoder: 'b' },
  linear: { type: 'linear', encoder: 'a' },
  whitened: { type: 'whitened', encoder: 'a' },
  forest: { ...forest, trees: 10 },
  summary: { ...forest, trees: 10, features: 'summary', normalize: true },
  boosted: { ...forest, classifier: 'adaboost', features: 'concatenation' },
  mlp: { ...forest, classifier: 'mlp' },
  gbrff: { type: 'gbrff', encoder: 'a', pairs: 400, rounds: 10 },
  summed: { type: 'self', encoder: 'a', combine: 'sum' },
  stacked: { type: 'self', encoder: 'a', combine: 'gbrff', use: [] },
  mean: { type: 'ensemble', members: ['protonet', 'forest:flip', 'knagg', 'centroid'], fusion: 'mean' },
  calibrated: { type: 'ensemble', members: ['knagg', 'forest', 'mean'], fusion: 'calibrated' },
};
const options = { ...toy.amended({ scorers: SCORERS }), support };

/** Bundles a scorer and exports it. */
async function exported(scorer, changes = {}, more = {}) {
  const file = toy.path(`${scorer.replace(':', '-')}.fewfold`);
  await bundle({ ...options, scorer, out: file, ...changes });
  const result = await exportBundle({ bundle: file, out: `${file}.onnx`, plugins: changes.plugins, ...more });
  return { ...result, file };
}

async function expectInPython(results, images, digits = 3) {
  const script = join(ROOT, 'test/support/run_exported.py');
  const found = JSON.parse(
    execFileSync(PYTHON, [script, JSON.stringify(images), ...results.map(({ out }) => out)]),
  );
  for (const [i, { file, scorer }] of results.entries()) {
    const classifier = await loadBundle(file);
    const expected = await classifier.classify(images, { reject: 'threshold' in classifier.calibration });
    expect([scorer, found[i]]).toEqual([
      scorer,
      expected.map(({ label, probabilities }) => ({
        label,
        probabilities: Object.fromEntries(
          Object.entries(probabilities).map(([name, p]) => [name, expect.closeTo(p, digits)]),
        ),
      })),
    ]);
  }
  return found;
}

describe('every built-in scorer', () => {
  const results = [];

  it.each([...Object.keys(SCORERS), 'auto'])('%s agrees with its bundle', async (scorer) => {
    const changes = scorer === 'auto' ? { ...toy.amended({ data: undefined }), keep: 0.8 } : {};
    const result = await exported(scorer, changes, { images });
    results.push(result);
    expect(result.agreement).toEqual(
      ['unresized', 'resized', 'given'].map((kind) =>
        expect.objectContaining({ images: kind, passed: true }),
      ),
    );
    expect(result.agreement[2]).toMatchObject({ sameLabel: 7, difference: expect.closeTo(0, 3) });
  });

  it.skipIf(!PYTHON)(
    "answers alike in Python's onnxruntime, with some images known and some not",
    async () => {
      const labels = (await expectInPython(results, images)).flat().map(({ label }) => label);
      expect(new Set(labels)).toEqual(new Set(['cat', 'dog', 'owl', null]));
    },
  );
});

it('holds an encoder once, however many members and views read it', async () => {
  const { graph } = decodeModel(readFileSync((await exported('mean')).out));
  const ofEncoders = graph.initializer
    .filter(({ name }) => name.endsWith('/weights'))
    .map(({ name }) => name);
  expect(ofEncoders).toHaveLength(2);
  expect(graph.node.filter(({ input }) => input.some((name) => ofEncoders.includes(name)))).toHaveLength(2);
});

it('reads a bundle of the first release as far as its member that takes a whole episode', async () => {
  const options = { bundle: released('project/families.fewfold'), out: toy.path('old.onnx') };
  await expect(exportBundle(options)).rejects.toThrow(/scorer "whole.*no "toGraph"/);
});

it.each([
  ['tim:a', {}, /"tim:a".*cannot be exported.*transductive/],
  [
    'mixed',
    { scorers: { mixed: { type: 'ensemble', members: ['protonet', 'bdcspn:a'], fusion: 'mean' } } },
    /"bdcspn:a".*transductive/,
  ],
  [
    'protonet',
    { encoders: { a: { ...TOY_CONFIG.encoders.a, batchStatistics: true } } },
    /"a" uses batch statistics/,
  ],
  [
    'slow',
    { scorers: { slow: { ...forest, pairs: 20, trees: 1, classifier: 'ml-random-forest' } } },
    /pair classifier has no "toGraph"/,
  ],
])('refuses %s with the reason', async (scorer, changes, reason) => {
  await expect(exported(scorer, toy.amended(changes), { out: toy.path('refused.onnx') })).rejects.toThrow(
    reason,
  );
  expect(existsSync(toy.path('refused.onnx'))).toBe(false);
});

describe("a third party's scorer", () => {
  const withGraph = (temperature) => async (context) => {
    const encoder = await context.encoder('a');
    return {
      scoreKind: 'logits',
      async adapt({ images, labels, way }) {
        const shots = await encoder.borrow(images);
        const keys = Array.from({ length: way }, (_, label) => shots[labels.indexOf(label)]);
        const toGraph = (graph) =>
          graph.similarity(graph.embeddings(encoder), keys, { distance: 'cosine', temperature });
        return {
          score: async (queries) => similarity(await encoder.borrow(queries), keys, { distance: 'cosine' }),
          ...(temperature && { toGraph }),
        };
      },
    };
  };
  const plugin = pluginOf({ right: withGraph(1), wrong: withGraph(2), without: withGraph() });
  const changes = { ...toy.amended({ scorers: scorersOf(plugin) }), plugins: [plugin] };

  it('is exported by its toGraph, and refused without one', async () => {
    expect(await exported('right:flip', changes)).toMatchObject({ passed: true });
    await expect(exported('without', changes)).rejects.toThrow(/"without".*no "toGraph"/);
  });

  it("is exported by the manual's toGraph", async () => {
    const toGraph = /toGraph\(graph\) \{.*?\n\},/s.exec(
      readFileSync(join(ROOT, 'docs/plugins.md'), 'utf8'),
    )[0];
    const source = readFileSync(join(ROOT, 'examples/knn/knn.mjs'), 'utf8')
      .replace("} from 'fewfold'", `, byClass } from '${join(ROOT, 'api/index.js')}'`)
      .replace('async score(', `${toGraph} async score(`);
    const plugins = [(await import(write(toy.path('knn.mjs'), source))).default];
    const own = toy.amended({ scorers: { knn: { type: 'knn', encoder: 'a', k: 4 } } });
    expect(await exported('knn', { ...own, plugins })).toMatchObject({ passed: true });
  });

  it('is not written when its graph disagrees with it', async () => {
    const { passed, agreement, out } = await exported('wrong', changes);
    expect([passed, agreement[0].difference > 0.02, existsSync(out)]).toEqual([false, true, false]);
  });
});

it('the command prints the agreement, passes over a damaged image, and replaces only a graph', async () => {
  const { file } = await exported('centroid');
  const { status, stdout, stderr } = toy.run(
    'export',
    '--bundle',
    file,
    '--out',
    'cli.onnx',
    images[0],
    write(toy.path('bad.png'), 'text'),
  );
  expect([status, stdout, stderr]).toEqual([
    0,
    expect.stringMatching(/Yours +1 of 1 +0\.0000.*Wrote cli\.onnx/s),
    expect.stringContaining('bad.png'),
  ]);
  expect(stderr).toContain('--keep 0.9');
  for (const out of [file, options.config])
    await expect(exportBundle({ bundle: file, out })).rejects.toThrow('would overwrite');
});

describe('the manual', async () => {
  const out = toy.path('animals.onnx');
  const upload = (name) =>
    photo(name).then((png) => sharp(png).resize(64, 48, { fit: 'fill', kernel: 'nearest' }));
  const { classes, file } = await exported('mean', { keep: 0.8 }, { out });

  it.skipIf(!PYTHON)('runs it in Python', async () => {
    await (await upload('owl'))
      .jpeg({ quality: 100, chromaSubsampling: '4:4:4' })
      .toFile(toy.path('photo.jpg'));
    const { label } = await (await loadBundle(file)).classify(toy.path('photo.jpg'), { reject: true });
    const printed = execFileSync(PYTHON, ['-c', snippet('onnx.md', 'python')], {
      cwd: toy.folder,
      encoding: 'utf8',
    });
    expect([printed.trim(), label]).toEqual(['owl', 'owl']);
  });

  it.skipIf(!CHROMIUM)('runs it in a browser', async () => {
    const browser = await launchChromium();
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    const web = join(ROOT, 'node_modules/onnxruntime-web/dist');
    write(toy.path('classify.js'), snippet('onnx.md', 'js'));
    const imports = { 'onnxruntime-web/wasm': '/web/ort.wasm.min.mjs' };
    write(toy.path('index.html'), `<script type="importmap">${JSON.stringify({ imports })}</script>`);
    for (const name of ['owl', 'yak']) await (await upload(name)).toFile(toy.path(`${name}.png`));
    await page.route('**/*', (route) => {
      const { pathname } = new URL(route.request().url());
      return route.fulfill({
        path: pathname.startsWith('/web/') ? join(web, pathname.slice(5)) : toy.path(pathname),
      });
    });
    await page.goto('http://localhost/index.html');
    const found = await page.evaluate(`import('/classify.js').then(async ({ classify }) => {
      const labelOf = async (name) => classify(await (await fetch(name)).blob(), ${JSON.stringify(classes)});
      return [await labelOf('owl.png'), await labelOf('yak.png')];
    })`);
    const expected = await (await loadBundle(file)).classify([toy.path('owl.png'), toy.path('yak.png')], {
      reject: true,
    });
    expect([found, expected.map(({ label }) => label)]).toEqual([
      ['owl', null],
      ['owl', null],
    ]);
  });
});

describe.skipIf(!SHARED || !PYTHON)('real models', () => {
  it.each([
    ['cifar-fs', ['feat', 'deepset', 'infopatch', 'self:protonet']],
    ['omniglot', ['matchingnet-fce']],
  ])("of %s answer alike in Python's onnxruntime", async (dataset, scorers) => {
    const { test } = await openDataset(shared('data', `${dataset}.zip`), { warn() {} });
    const queries = [];
    for (const [label, { images }] of test.slice(0, 4).entries()) {
      for (const [i, image] of images.slice(0, 5).entries()) {
        const path = toy.path(dataset, i < 3 ? `support/${label}` : `new/${label}`, `${i}.png`);
        write(path, await encodePng(await decodeImage(sourceOf(image))));
        if (i >= 3) queries.push(path);
      }
    }
    const config = shared('models', dataset, 'adapters.json');
    const results = [];
    for (const scorer of scorers)
      results.push(
        await exported(scorer, { config, support: toy.path(dataset, 'support'), maxPerClass: 18 }),
      );
    await expectInPython(results, queries, 2);
  });
});
