import { bundle, evaluate, loadBundle, predict } from 'fewfold';
import { expect, it } from 'vitest';
import { pileProject } from './support/pile.js';
import { pluginOf, write, writeClasses } from './support/toy.js';

const NOISE = 45;
const { path, pile, labels, common } = await pileProject({ cat: 30, dog: 30, elk: 30, owl: 30 }, NOISE);
const named = ['cat', 'dog', 'elk', 'owl'].flatMap((name) =>
  [0, 1].map((i) => `pile/${name}-${i}.png,${name},`),
);
write(labels, ['file,label,how', ...named, 'pile/cat-2.png,,skipped'].join('\n'));
// The same images as the pile's first ten of each class, so that these must not join.
const test = await writeClasses(path('test'), { cat: 10, dog: 10, elk: 10, owl: 10 }, NOISE);
const options = { ...common, support: labels, scorer: 'whitened:a' };

it('helps a classifier of two names a class, in predict and in an ordinary bundle', async () => {
  const answers = async (more) => (await predict({ images: [pile], ...more })).predictions;
  const right = (all) => all.filter(({ file, label }) => file.includes(`${label}-`)).length;
  const joined = await answers({ ...options, unlabelled: pile });
  expect(right(joined)).toBeGreaterThan(right(await answers(options)));

  const { out } = await bundle({ ...options, unlabelled: pile, out: path('b.fewfold') });
  const again = await (await loadBundle(out)).classify(joined.map(({ file }) => file));
  expect(again.map(({ label }) => label)).toEqual(joined.map(({ label }) => label));
  const sizes = Object.values((await evaluate({ bundle: out, test })).classes);
  // Two thirds of those that are neither named nor skipped.
  expect(sizes.reduce((sum, size) => sum + size)).toBe(8 + (2 / 3) * 111);
});

it.each([
  ['folds', {}, 8, 74],
  ['test images', { test }, 40, 53],
])('with %s, tests only what a person named, and lets none of that join', async (_, more, tested, joined) => {
  const tasks = [];
  const spy = async (context) => {
    const encoder = await context.encoder('a');
    const contentOf = async (images) => (await encoder.borrow(images)).map(String);
    return {
      scoreKind: 'logits',
      adapt: async ({ images, way }) => ({
        async score(queries) {
          tasks.push({ support: await contentOf(images), queries: await contentOf(queries) });
          return { rows: queries.length, cols: way, data: new Float32Array(queries.length * way) };
        },
      }),
    };
  };
  const config = write(path('spy.json'), {
    version: 1,
    encoders: { a: { path: 'a.onnx', preprocess: { mean: [0.5] } } },
    scorers: { spy: { type: 'spy' } },
  });
  await evaluate({
    ...options,
    ...more,
    config,
    plugins: [pluginOf({ spy })],
    scorer: 'spy',
    unlabelled: pile,
  });
  expect(new Set(tasks.flatMap(({ queries }) => queries)).size).toBe(tested);
  const own = new Set(tasks.flatMap(({ queries }) => queries));
  for (const { support } of tasks) expect(support.filter((each) => !own.has(each))).toHaveLength(joined);
});
