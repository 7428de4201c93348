// What a second thread brings to cached episodes. Two processes that take half of the episodes each show what the
// machine's second core is worth. This row ignores --threads.
import { join } from 'node:path';
import { inOwnProcess } from '../harness/job.js';
import type { Measurement, Row } from '../harness/row.js';

export const row: Row = async ({ scratch, shared }) => {
  const job = {
    config: shared('models/cifar-fs/adapters.json'),
    cacheDir: join(scratch, 'cache'),
    baseline: 'protonet',
    with: [],
  };
  const run = (episodes: number, threads: number, seed = 0) =>
    inOwnProcess('compare', { ...job, episodes, threads, seed });
  const inHalves = async (episodes: number): Promise<Measurement> => {
    const [a, b] = await Promise.all([0, 1].map((seed) => run(episodes / 2, 1, seed)));
    return {
      seconds: Math.max(a.seconds, b.seconds),
      accuracy: (Number(a.accuracy) + Number(b.accuracy)) / 2,
      peakBytes: a.peakBytes + b.peakBytes,
    };
  };
  for (const seed of [0, 1]) await run(10_000, 2, seed);
  return [10_000, 100_000].map((episodes) => ({
    work: `${episodes.toLocaleString('en')} ProtoNet episodes from cached embeddings (\`conv4\`)`,
    ours: { name: 'fewfold, 2 threads', run: () => run(episodes, 2) },
    peers: [
      { name: 'fewfold, 1 thread', run: () => run(episodes, 1) },
      { name: 'fewfold, 2 processes', run: () => inHalves(episodes) },
    ],
  }));
};
