// Inner layers and views, on small graphs whose stages are known.
import { buildModel } from '@fewfold/onnx';
import { add, check, compare, score } from 'fewfold';
import { expect, it } from 'vitest';
import { integers, node, pluginOf, toyEncoder, toyProject, WIDTH, weights, write } from './support/toy.js';

const toy = await toyProject();
const episodesFile = toy.path('episodes.json');
await compare({ ...toy.options, with: [], way: 3, query: 2, episodes: 1, saveEpisodes: episodesFile });

const named = (name, shape) => ({ ...weights(shape[0], shape), name });
const conv = (from, to, kernel, stride = 1) =>
  node('Conv', [from, kernel], to, { pads: [1, 1, 1, 1], strides: [stride, stride] });
const transposed = (from, to, perm) => node('Transpose', [from], to, { perm });
const graph = (nodes, initializers, input = [3, 8, 8]) =>
  buildModel({
    inputs: [{ name: 'images', shape: ['n', ...input] }],
    outputs: [{ name: 'out', shape: ['n', null] }],
    nodes,
    initializers,
  });
const KERNELS = [
  named('k1', [4, 3, 3, 3]),
  named('k2', [4, 4, 3, 3]),
  named('k3', [6, 4, 3, 3]),
  named('fc', [6, 5]),
];
const head = [
  node('GlobalAveragePool', ['stage2'], 'mean'),
  node('Flatten', ['mean'], 'features'),
  node('MatMul', ['features', 'fc'], 'out'),
];
const trunk = [
  conv('images', 'c1', 'k1'),
  node('Relu', ['c1'], 'stem'),
  conv('stem', 'c2', 'k2'),
  node('Relu', ['c2'], 'branch'),
  node('Add', ['stem', 'branch'], 'stage1'),
  conv('stage1', 'c3', 'k3', 2),
  node('Relu', ['c3'], 'stage2'),
];
const blocks = [1, 2, 3, 4, 5].flatMap((i) => [
  node('Shape', [`block${i - 1}`], `size${i}`),
  node('MatMul', [`block${i - 1}`, 'mix'], `mixed${i}`),
  node('Tanh', [`mixed${i}`], `bent${i}`),
  node('Add', [`block${i - 1}`, `bent${i}`], `sum${i}`),
  node('Reshape', [`sum${i}`, `size${i}`], `block${i}`),
]);
const GRAPHS = {
  resnet: graph([...trunk, ...head], KERNELS),
  nhwc: graph(
    [
      transposed('images', 'x', [0, 3, 1, 2]),
      conv('x', 'c1', 'k1', 2),
      transposed('c1', 't1', [0, 2, 3, 1]),
      node('Relu', ['t1'], 'stage1'),
      transposed('stage1', 't2', [0, 3, 1, 2]),
      conv('t2', 'stage2', 'k3', 2),
      ...head.slice(0, 1),
      node('Flatten', ['mean'], 'out'),
    ],
    [KERNELS[0], KERNELS[2]],
    [8, 8, 3],
  ),
  transformer: graph(
    [
      node('Reshape', ['images', 'patches'], 'tokens'),
      node('MatMul', ['tokens', 'embed'], 'block0'),
      ...blocks,
      node('ReduceMean', ['block5'], 'out', { axes: [1], keepdims: 0 }),
    ],
    [integers('patches', [0, 12, 16]), named('embed', [16, 7]), named('mix', [7, 7])],
  ),
  features: graph([...trunk, head[0], node('Flatten', ['mean'], 'out')], KERNELS.slice(0, 3)),
};
for (const [name, bytes] of Object.entries(GRAPHS)) write(toy.path(`${name}.onnx`), bytes);

const withEncoder = (entry, scorer = { type: 'protonet', encoder: 'e' }) =>
  toy.amended({ encoders: { e: { preprocess: {}, ...entry } }, scorers: { s: scorer } });
const scoresOf = async (entry) =>
  (await score({ ...withEncoder(entry), scorer: 's', episodesFile })).scores.flat(2);
const near = (values) => values.map((value) => expect.closeTo(value, 4 - Math.log10(1 + Math.abs(value))));

it.each([
  ['resnet', { stage1: [4, 8, 8], stage2: [6, 4, 4], features: [6] }],
  ['nhwc', { stage1: [4, 4, 4] }],
  ['transformer', { sum3: [12, 7], sum4: [12, 7], sum5: [12, 7] }],
])('check lists the ends of the stages of a %s, and self reads them', async (name, expected) => {
  const options = withEncoder({ path: `${name}.onnx` });
  const { layers } = await check({ ...options, scorer: 's' });
  expect(Object.fromEntries(layers.e.map(({ name, shape }) => [name, shape]))).toEqual(expected);
  const [run] = (await compare({ ...options, baseline: 's', with: 'self', query: 3, episodes: 100 })).runs;
  expect(run.scorers['self:s'].accuracy).toBeGreaterThan(run.scorers.s.accuracy);
});

it("a classifier's graph serves as an encoder, and add says by which names", async () => {
  expect(await scoresOf({ path: 'resnet.onnx', output: 'features' })).toEqual(
    near(await scoresOf({ path: 'features.onnx' })),
  );
  await expect(scoresOf({ path: 'resnet.onnx', output: 'feature' })).rejects.toThrow(
    'Did you mean "features"?',
  );
  const { inferred } = await add({
    ...toy.amended({}),
    model: toy.path('resnet.onnx'),
    type: 'protonet',
    preprocess: {},
  });
  expect(inferred.join()).toContain('"stage2" [6, 4, 4], "features" [6]');
});

it('the image tower of a graph that also takes text is an encoder', async () => {
  const towers = buildModel({
    inputs: [
      { name: 'input_ids', type: 'int64', shape: ['m', 4] },
      { name: 'images', shape: ['n', 3, 8, 8] },
    ],
    outputs: [
      { name: 'text_embeds', shape: ['m', 4] },
      { name: 'image_embeds', shape: ['n', WIDTH] },
    ],
    nodes: [
      node('Cast', ['input_ids'], 'text_embeds', { to: 1 }),
      node('Flatten', ['images'], 'flat'),
      node('MatMul', ['flat', 'weights'], 'image_embeds'),
    ],
    initializers: [weights(1, [192, WIDTH])],
  });
  const { encoders } = await add({
    ...toy.amended({}),
    model: write(toy.path('towers.onnx'), towers),
    type: 'protonet',
    preprocess: {},
  });
  expect(await scoresOf(encoders.towers)).toEqual(await scoresOf({ path: 'a.onnx' }));
});

it('views are averaged, and flip adds the mirror image of each', async () => {
  const gather = (from, to, indices, axis) => node('Gather', [from, indices], to, { axis });
  const initializers = [
    integers('down', [1, 0, 1, 2, 3, 4, 5, 6]),
    integers('backwards', [7, 6, 5, 4, 3, 2, 1, 0]),
  ];
  const before = [
    gather('images', 'rows', 'down', 2),
    gather('rows', 'shifted', 'down', 3),
    gather('shifted', 'mirrored', 'backwards', 3),
    node('Mean', ['shifted', 'mirrored'], 'x'),
  ];
  write(toy.path('viewed.onnx'), toyEncoder(1, { before, initializers }));
  const expected = near(await scoresOf({ path: 'viewed.onnx' }));
  expect(await scoresOf({ path: 'a.onnx', views: ['shift', 'mirror-shift'] })).toEqual(expected);
  expect(await scoresOf({ path: 'a.onnx', views: ['shift'], flip: true })).toEqual(expected);
});

it('a plug-in reads layers after the embedding, on a grid, in either layout', async () => {
  const read = async (path, name) => {
    let found: number[][] = [];
    const plugins = [
      pluginOf({
        async reader(context) {
          const images = (await context.split('train'))[0].images.slice(0, 1);
          const embed = async (changes) => [
            ...(await (await context.encoder('e', changes)).borrow(images))[0],
          ];
          found = [
            await embed({}),
            await embed({
              layers: [
                { name, pool: 2 },
                { name, pool: 'mean' },
              ],
            }),
          ];
          return context.scorer('protonet:e');
        },
      }),
    ];
    await score({ ...withEncoder({ path }, { type: 'reader' }), plugins, scorer: 's', episodesFile });
    return found;
  };
  for (const path of ['resnet.onnx', 'nhwc.onnx']) {
    const [own, all] = await read(path, 'stage1');
    const [cells, means] = [all.slice(own.length, -4), all.slice(-4)];
    expect([all.slice(0, own.length), cells.length]).toEqual([near(own), 16]);
    expect(means.map((_, c) => (cells[c] + cells[4 + c] + cells[8 + c] + cells[12 + c]) / 4)).toEqual(
      near(means),
    );
  }
});
