// Both sides run EasyFSL's arithmetic and defaults on the very same episodes of unit-length embeddings, which are in
// memory. The time is the process's CPU time, after a quarter of the episodes have been run to warm up.
import { join } from 'node:path';
import { embed } from '@fewfold/app';
import {
  argmax,
  createRandom,
  type ImageRef,
  type ScorerContext,
  sampleEpisodes,
  scoreTask,
  stack,
  supportSet,
  type Task,
  unit,
  type Vector,
  validateOptions,
} from '@fewfold/core';
import { featuresOf, openFeatures } from '@fewfold/datasets';
import { methodsPlugin } from '@fewfold/methods';
import { unpackCifar } from '../harness/cifar.js';
import { writeNpy } from '../harness/npy.js';
import type { Measurement, Row } from '../harness/row.js';

const SHAPE = { way: 5, shot: 1, query: 15 };
const METHODS = [
  { type: 'bdcspn', theirs: 'BDCSPN', count: 1000 },
  { type: 'laplacianshot', theirs: 'LaplacianShot', count: 400 },
  { type: 'ptmap', theirs: 'PTMAP', count: 40 },
  { type: 'tim', theirs: 'TIM', count: 100 },
];

export const row: Row = async ({ scratch, shared, threads, peer }) => {
  const out = join(scratch, 'test.npy');
  await embed({
    config: shared('models/cifar-fs/adapters.json'),
    data: await unpackCifar(join(scratch, 'data'), { test: 100 }),
    cacheDir: join(scratch, 'cache'),
    encoder: 'resnet6',
    threads,
    out,
  });
  const { test = [], shape } = await openFeatures(out, { warn() {} });
  const units = new Map(
    test.flatMap(({ images }) => images.map((image) => [image, unit(featuresOf(image) as Vector)])),
  );
  const vectorsOf = (images: readonly ImageRef[]) => images.map((image) => units.get(image) as Vector);
  const context = {
    encoder: async () => ({ borrow: async (images: readonly ImageRef[]) => vectorsOf(images) }),
  } as unknown as ScorerContext;

  return METHODS.map(({ type, theirs, count }) => {
    const episodes = [...sampleEpisodes(test, SHAPE, count, createRandom(0, 'test episodes'))];
    const file = join(scratch, `${type}.npy`);
    const images = episodes.flatMap(({ support, queries }) =>
      support.flatMap((shots, label) => [...shots, ...queries[label]]),
    );
    writeNpy(file, stack(vectorsOf(images)).data, [count, SHAPE.way, SHAPE.shot + SHAPE.query, ...shape]);
    const tasks = episodes.map(({ support, queries }) => ({
      support: supportSet(support),
      queries: queries.flat(),
    }));
    return {
      work: `${count.toLocaleString('en')} episodes of \`${type}\` (\`resnet6\`), CPU time`,
      ours: { name: 'fewfold', run: () => measure(type, context, tasks) },
      peers: [{ name: 'EasyFSL', run: () => peer('transductive.py', theirs, file) }],
    };
  });
};

async function measure(name: string, context: ScorerContext, tasks: readonly Task[]): Promise<Measurement> {
  const type = methodsPlugin().scorers?.[name];
  if (!type) throw new Error(`there is no scorer "${name}".`);
  const model = await type.create(
    validateOptions(type.options, { encoder: 'resnet6', variant: 'easyfsl' }, name),
    context,
  );
  for (const task of tasks.slice(0, tasks.length / 4)) await scoreTask(model, task);
  const start = process.cpuUsage();
  let right = 0;
  for (const task of tasks) {
    const scores = await scoreTask(model, task);
    for (let row = 0; row < scores.rows; row++)
      right += Number(argmax(scores, row) === Math.floor(row / SHAPE.query));
  }
  const { user, system } = process.cpuUsage(start);
  return { seconds: (user + system) / 1e6, accuracy: right / (tasks.length * SHAPE.way * SHAPE.query) };
}
