// The SimForest paper's job on CIFAR-FS with `resnet18`, from embeddings on. Embeddings are kept in the usual cache.
import { readFileSync } from 'node:fs';
import {
  argmax,
  chunks,
  createRandom,
  crossPairs,
  differences,
  flatten,
  type Matrix,
  sampleEpisodes,
  samplePairs,
  silentReporter,
  type Vector,
  validateConfig,
} from '@fewfold/core';
import { openDataset } from '@fewfold/datasets';
import { randomForest } from '@fewfold/simforest';
import { Cache, ModelResources, modelFromFile } from '@fewfold/vision';
import { type Bench, type Measurement, timed } from './row.js';

const TASK = { way: 5, shot: 1, query: 15 };
const EPISODES_PER_BLOCK = 100;

export const FIT_WORK = 'Fit SimForest: 12,800 x 512 (`resnet18`), 200 trees';
export const SCORE_WORK = 'Score 150,000 pairs with it, differences included';

export interface ForestJob {
  readonly rows: Matrix;
  readonly labels: Uint8Array;
  /** 5-way 1-shot test episodes. Queries are class by class. */
  readonly episodes: readonly { queries: Vector[]; means: Vector[] }[];
}

export async function loadForestJob({ shared, threads }: Bench, count = 400): Promise<ForestJob> {
  const path = shared('models/cifar-fs/adapters.json');
  const encoder = await new ModelResources({
    encoders: validateConfig(JSON.parse(readFileSync(path, 'utf8')), path).encoders,
    threads,
    device: 'cpu',
    reporter: silentReporter,
    stores: new Cache(undefined, console.error),
    locate: async (file) => modelFromFile(shared('models/cifar-fs', file)),
  }).encoder('resnet18');
  const { train = [], test = [] } = await openDataset(shared('data/cifar-fs.zip'), silentReporter);
  const pairs = samplePairs(train, 12800, 1, createRandom(0, 'pairs'));
  const vectors = await encoder.borrow(pairs.flatMap(({ query, support }) => [query, support[0]]));
  const [left, right] = [0, 1].map((side) => Int32Array.from(pairs, (_, pair) => 2 * pair + side));
  const episodes = [];
  for (const { queries, support } of sampleEpisodes(test, TASK, count, createRandom(0, 'episodes'))) {
    episodes.push({
      queries: await encoder.borrow(flatten(queries)),
      means: await encoder.borrow(flatten(support)),
    });
  }
  const labels = Uint8Array.from(pairs, ({ isSame }) => Number(isSame));
  return { rows: differences({ vectors, left, right }), labels, episodes };
}

/** fewfold's side. Each fit takes the next seed, and `score` uses the last forest. */
export function ourForest(
  job: ForestJob,
  threads: number,
): Record<'fit' | 'score', () => Promise<Measurement>> {
  const learner = randomForest();
  let seed = 0;
  let model: Uint8Array;
  // Loading is timed too, since it builds the circuit.
  const score = async () => {
    const { seconds, result } = await timed(async () => {
      const classifier = await learner.load(model, threads);
      let right = 0;
      for (const block of chunks(job.episodes, EPISODES_PER_BLOCK)) {
        const data = (await classifier.predictPairs?.(crossPairs(block))) ?? new Float32Array();
        const scores = { rows: data.length / TASK.way, cols: TASK.way, data };
        for (let row = 0; row < scores.rows; row++) {
          right += Number(argmax(scores, row) === Math.floor(row / TASK.query) % TASK.way);
        }
      }
      return right / (job.episodes.length * TASK.way * TASK.query);
    });
    return { seconds, accuracy: result };
  };
  const fit = async () => {
    const settings = { ...silentReporter, seed: seed++, threads };
    const { seconds, result } = await timed(() => learner.fit(job.rows, job.labels, settings));
    model = result;
    return { ...(await score()), seconds };
  };
  return { fit, score };
}
