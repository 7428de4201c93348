import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildModel } from '@fewfold/onnx';
import { check, checkScorer, compare, matrix } from 'fewfold';
import sharp from 'sharp';
import { describe, expect, it } from 'vitest';
import { scratch } from './support/scratch.js';
import { ROOT } from './support/shared.js';
import {
  node,
  PIXELS,
  pluginOf,
  scorersOf,
  TOY_CONFIG,
  toyEncoder,
  toyProject,
  WIDTH,
  weights,
  write,
} from './support/toy.js';

const toy = await toyProject();
const failures = ({ checks }) => checks.filter(({ status }) => status === 'failed').map(({ name }) => name);
const graph = (name, inputs, outputs, nodes, initializers = []) => {
  const values = (shapes) => Object.entries(shapes).map(([name, shape]) => ({ name, shape }));
  return write(
    toy.path(name),
    buildModel({ inputs: values(inputs), outputs: values(outputs), nodes, initializers }),
  );
};

const relate = [
  { op: 'Split', inputs: ['pairs'], outputs: ['left', 'right'], attributes: { axis: 1 } },
  node('Sub', ['left', 'right'], 'gap'),
  node('ReduceL2', ['gap'], 'distance', { axes: [1] }),
];
const sigmoidOf = (name) => [node('Neg', [name], 'closeness'), node('Sigmoid', ['closeness'], 'relation')];
const relationHead = (file, nodes) =>
  graph(file, { pairs: ['n', 2 * WIDTH] }, { relation: ['n', 1] }, [...relate, ...nodes]);

describe('every built-in scorer', () => {
  const rows = ['n', WIDTH];
  const set = graph('set.onnx', { x: ['e', 'way', WIDTH] }, { y: ['e', 'way', WIDTH] }, [
    node('Identity', ['x'], 'y'),
  ]);
  const context = graph('context.onnx', { s: ['s', WIDTH], q: rows }, { g: ['s', WIDTH], f: rows }, [
    node('Identity', ['s'], 'g'),
    node('Identity', ['q'], 'f'),
  ]);
  const embed = (side) => [
    node('Flatten', [side], `${side}.flat`),
    node('MatMul', [`${side}.flat`, 'weights'], `${side}.y`),
  ];
  const whole = graph(
    'whole.onnx',
    { support: ['s', 3, 8, 8], query: ['q', 3, 8, 8], labels: ['s', 'way'] },
    { scores: ['q', 'way'] },
    [
      ...embed('support'),
      ...embed('query'),
      node('Gemm', ['query.y', 'support.y'], 'dots', { transB: 1 }),
      node('MatMul', ['dots', 'labels'], 'scores'),
    ],
    [weights(1, [PIXELS, WIDTH])],
  );
  const small = { encoder: 'b', pairs: 1000 };
  const scorers = {
    feat: { type: 'feat', encoder: 'a', head: set },
    deepset: { type: 'deepset', encoder: 'a', head: set },
    matchingnet: { type: 'matchingnet', encoder: 'a' },
    'matchingnet-sha-lab': { type: 'matchingnet', encoder: 'a', variant: 'sha-lab' },
    'matchingnet-easyfsl': { type: 'matchingnet', encoder: 'a', variant: 'easyfsl', head: context },
    relationnet: {
      type: 'relationnet',
      encoder: 'a',
      pool: 'mean',
      head: relationHead('relation.onnx', sigmoidOf('distance')),
    },
    infopatch: { type: 'infopatch', encoder: 'a' },
    episode: { type: 'episode', path: whole, preprocess: { mean: [0.5] }, scoreKind: 'logits' },
    centroid: { type: 'centroid', encoder: 'a' },
    linear: { type: 'linear', encoder: 'a' },
    whitened: { type: 'whitened', encoder: 'a' },
    self: { type: 'self', encoder: 'a' },
    ...Object.fromEntries(
      ['soft-kmeans', 'bdcspn', 'laplacianshot', 'tim', 'alpha-tim'].map((type) => [
        type,
        { type, encoder: 'a' },
      ]),
    ),
    ptmap: { type: 'ptmap', encoder: 'positive' },
    gbrff: { type: 'gbrff', ...small, rounds: 20 },
    ensemble: { type: 'ensemble', members: ['protonet', 'simforest'] },
  };
  const path = write(toy.path('positive.onnx'), toyEncoder(1, { after: [node('Relu', ['y'], 'embedding')] }));
  const encoders = { positive: { ...TOY_CONFIG.encoders.a, path } };
  const options = toy.amended({ encoders, scorers });

  it('is in this test', () => {
    const schema = JSON.parse(readFileSync(join(ROOT, 'adapters.schema.json'), 'utf8'));
    const types = schema.properties.scorers.additionalProperties.allOf.map(
      (rule) => rule.if.properties.type.const,
    );
    expect(new Set(Object.values({ ...TOY_CONFIG.scorers, ...scorers }).map(({ type }) => type))).toEqual(
      new Set(types),
    );
  });

  it.each([...Object.keys({ ...TOY_CONFIG.scorers, ...scorers }), 'simforest:flip'])(
    '%s passes checkScorer',
    async (name) => {
      const { checks, passed } = await checkScorer(name, options);
      expect(checks.filter(({ status }) => status === 'failed')).toEqual([]);
      expect([passed, checks.find((each) => each.name === 'above-chance').status]).toEqual([true, 'passed']);
    },
  );

  it.each(['protonet', 'simforest:flip'])('%s has its graph checked', async (name) => {
    expect((await checkScorer(name, options)).checks).toContainEqual({ name: 'graph', status: 'passed' });
  });
});

describe('a broken scorer', () => {
  /** A ProtoNet whose scores pass through `change(score, where)`. */
  const bent =
    (change, more = () => ({})) =>
    async (context) => {
      const sound = await context.scorer('protonet');
      let tasks = 0;
      const adapt = async (support) => {
        const classifier = await sound.adapt(support);
        tasks++;
        return {
          async score(queries) {
            const { rows, cols, data } = await classifier.score(queries);
            return matrix(rows, cols, (row, col) => change(data[row * cols + col], { rows, col, tasks }));
          },
        };
      };
      return { scoreKind: 'logits', adapt, ...more(sound) };
    };
  const plugin = pluginOf({
    shape: bent(() => Number.NaN),
    repeatable: bent((score, { tasks }) => score + tasks),
    'class-order': bent((score, { col }) => score + 0.1 * col),
    'query-independence': bent((score, { rows }) => score / rows),
    'score-kind': bent(
      (score) => score,
      () => ({ scoreKind: 'probabilities' }),
    ),
    'above-chance': bent((score) => -score),
    'fast-path': bent(
      (score) => 2 * score,
      (sound) => ({ scoreTasks: sound.scoreTasks }),
    ),
    graph: async (context) => {
      const sound = await context.scorer('protonet');
      const adapt = async (support) => {
        const { score, toGraph } = await sound.adapt(support);
        return { score, toGraph: async (writer) => writer.node('Mul', [await toGraph(writer), 2]) };
      };
      return { scoreKind: 'logits', adapt };
    },
  });
  const options = { ...toy.amended({ scorers: scorersOf(plugin) }), plugins: [plugin] };

  it.each(Object.keys(plugin.scorers))('fails the check %s', async (name) => {
    const found = failures(await checkScorer(name, options));
    // State that drifts from task to task upsets every comparison.
    expect(name === 'repeatable' ? found.slice(0, 1) : found).toEqual([name]);
  });

  it('fails its probe when an option or the preprocessing is wrong', async () => {
    const example = JSON.parse(
      readFileSync(join(ROOT, 'adapters.json'), 'utf8').replaceAll('"examples/', `"${ROOT}/examples/`),
    );
    const probeOf = async (encoder, scorer) => {
      const encoders = { conv4: { ...example.encoders.conv4, ...encoder } };
      const options = toy.amended({
        data: undefined,
        encoders,
        scorers: { feat: { ...example.scorers.feat, ...scorer } },
      });
      return (await checkScorer('feat', options)).checks.at(-1);
    };
    expect(await probeOf({}, {})).toEqual({ name: 'probe', status: 'passed' });
    expect((await probeOf({}, { temperature: 1 })).message).toMatch(/differ from the original.*temperature/);
    expect((await probeOf({ preprocess: {} }, {})).message).toMatch(/encoder "conv4" differs.*preprocess/);
  });

  it('is told to set batchStatistics, with exit status 3', () => {
    const centred = [node('ReduceMean', ['distance'], 'mean'), node('Sub', ['distance', 'mean'], 'centred')];
    const scorer = {
      type: 'relationnet',
      encoder: 'a',
      pool: 'mean',
      head: relationHead('batch.onnx', [...centred, ...sigmoidOf('centred')]),
    };
    const checked = (more) =>
      toy.run('check', 'r', '--config', toy.amended({ scorers: { r: { ...scorer, ...more } } }).config);
    expect(checked({})).toMatchObject({
      status: 3,
      stdout: expect.stringMatching(/FAIL {2}query-independence.*"batchStatistics"/s),
    });
    expect(checked({ batchStatistics: true }).status).toBe(0);
  });
});

it('check goes on past a scorer that cannot be built', async () => {
  const { passed, scorers } = await check(toy.amended({ scorers: { odd: { type: 'nothing' } } }));
  expect([passed, ...scorers.map((each) => each.passed)]).toEqual([false, true, true, false]);
  expect(scorers[2].error).toContain('unknown type "nothing"');
});

it('check looks at the encoder alone where a plug-in has no training data', async () => {
  const { passed, warnings } = await check({ ...toy.amended({ data: undefined }), scorer: 'simforest' });
  expect([passed, warnings]).toEqual([true, [expect.stringContaining('Checking its encoder alone')]]);
});

it('--preview saves the image as the model sees it', async () => {
  const previewOf = async (preprocess) => {
    const preview = join(scratch(), 'seen.png');
    await check({
      ...toy.amended({ encoders: { a: { path: 'a.onnx', preprocess } } }),
      scorer: 'protonet',
      preview,
    });
    return [...(await sharp(preview).raw().toBuffer())];
  };
  const plain = await previewOf({});
  expect(plain).toHaveLength(PIXELS);
  expect(await previewOf({ invert: true })).toEqual(plain.map((level) => 255 - level));
});

it('--preview replaces an earlier preview, but no other picture', async () => {
  const photo = write(toy.path('photo.png'), 'mine');
  expect(toy.run('check', 'protonet', '--preview', photo).status).toBe(2);
  for (let run = 0; run < 2; run++)
    expect(toy.run('check', '--preview', 'protonet').stdout).toContain('Wrote preview.png.');
});

describe('a plug-in', () => {
  const answering = (score) => () => ({
    scoreKind: 'similarities',
    adapt: async (support) => ({ score: async (queries) => score(queries.length, support.way) }),
  });
  const boom = () => {
    throw new TypeError('boom');
  };

  it.each([
    ['throws as it is made', boom, /^scorer "mine": plug-in "under-test" failed: boom/],
    ['throws as it scores', answering(boom), /^scorer "mine": plug-in "under-test" failed: boom/],
    ['returns no model', () => ({}), /^scorer "mine": "create" must return/],
    [
      'returns the wrong shape',
      answering((rows, cols) => matrix(cols, rows)),
      /^scorer "mine": .*\[5, 75\] for 75 queries and 5 classes/,
    ],
    ['returns plain arrays', answering(() => [[1]]), /^scorer "mine": it must return a matrix/],
    [
      'returns NaN',
      answering((rows, cols) => matrix(rows, cols, () => Number.NaN)),
      /^scorer "mine": it returned NaN for image test\//,
    ],
    [
      'returns logits as similarities',
      answering((rows, cols) => matrix(rows, cols, () => -3)),
      /^scorer "mine": .*outside \[0, 1\]/,
    ],
  ])('that %s is named with the cause', async (_, create, message) => {
    const options = {
      ...toy.amended({ scorers: { mine: { type: 'mine' } } }),
      plugins: [pluginOf({ mine: create })],
    };
    await expect(compare({ ...options, with: 'mine', fusion: 'mean', episodes: 2 })).rejects.toMatchObject({
      name: 'InputError',
      message: expect.stringMatching(message),
    });
  });

  it('loads from an installed package, and has its options validated', async () => {
    write(toy.path('node_modules/fewfold-knn/package.json'), {
      type: 'module',
      exports: { import: './main.js' },
    });
    write(
      toy.path('node_modules/fewfold-knn/main.js'),
      `export { default } from '${ROOT}/examples/knn/knn.mjs';`,
    );
    const withK = (k) =>
      toy.amended({ plugins: ['fewfold-knn'], scorers: { knn: { type: 'knn', encoder: 'b', k } } });
    expect(toy.run('check', 'knn', '--config', withK(2).config).status).toBe(0);
    expect(toy.run('compare', '--config', withK(0).config).stderr).toMatch(
      /scorer "knn", at k: must be >= 1/,
    );
  });

  it('in examples/ is the one that the manual shows', () => {
    expect(readFileSync(join(ROOT, 'docs/plugins.md'), 'utf8')).toContain(
      readFileSync(join(ROOT, 'examples/knn/knn.mjs'), 'utf8'),
    );
  });
});
