import {
  argmax,
  createRandom,
  type Encoder,
  type ImageRef,
  type ScorerContext,
  silentReporter,
  supportSet,
} from '@fewfold/core';
import { expect, it } from 'vitest';
import { simforestPlugin } from './plugin.js';

const type = simforestPlugin.scorers?.simforest;
const schemas = Object.entries(type?.options.properties ?? {}) as [string, { default?: unknown }][];
const defaults = Object.fromEntries(schemas.map(([name, schema]) => [name, schema.default]));

const random = createRandom(0, 'embeddings');
const embeddings: Float32Array[] = [];
const classes = Array.from({ length: 35 }, (_, label) => {
  const centre = Float32Array.from({ length: 12 }, () => random.normal());
  const image = () => ({ id: embeddings.push(centre.map((value) => value + random.normal() / 2)) - 1 });
  return { name: `class ${label}`, images: Array.from({ length: 20 }, image) };
});
const borrow = async (images: readonly ImageRef[]) => images.map(({ id }) => embeddings[id]);
const context: Partial<ScorerContext> = {
  ...silentReporter,
  threads: 1,
  encoder: async () => ({ width: 12, borrow }) as unknown as Encoder,
  split: async () => classes.slice(5),
  random: (purpose) => createRandom(0, purpose),
  fitted: (_key, fit) => fit(),
};

it("defaults to the paper's recipe", () => {
  expect(defaults).toMatchObject({
    classifier: 'random-forest',
    trees: 200,
    maxFeatures: 4,
    minLeaf: 1,
    pairs: 12800,
    features: 'differences',
    normalize: false,
    maxShot: 1,
  });
});

it.each([
  {},
  { classifier: 'extra-trees', precision: 'float16' },
  { classifier: 'adaboost' },
  { classifier: 'mlp' },
  { classifier: 'mlp', features: 'concatenation', epochs: 20 },
  { classifier: 'ml-random-forest', pairs: 120 },
  type?.variants?.tuned,
])('names the classes that it has not seen, with %o', async (changes) => {
  const model = await type?.create(
    { ...defaults, pairs: 2000, trees: 30, ...changes },
    context as ScorerContext,
  );
  const unseen = classes.slice(0, 5).map(({ images }) => images);
  const support = supportSet(unseen.map((images) => images.slice(0, 5)));
  const queries = unseen.flatMap((images) => images.slice(5));
  const [scores] = (await model?.scoreTasks?.([{ support, queries }])) ?? [];
  expect(await (await model?.adapt(support))?.score(queries)).toEqual(scores);
  expect(queries.filter((_, row) => argmax(scores, row) === Math.floor(row / 15)).length).toBeGreaterThan(60);
});
