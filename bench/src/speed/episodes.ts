// Both sides read embeddings from the disk, draw their own episodes and score them. fewfold also lists the dataset,
// checks the configuration and verifies the cache, and that is in its time.
import { join } from 'node:path';
import { embed } from '@fewfold/app';
import { unpackCifar } from '../harness/cifar.js';
import { inOwnProcess } from '../harness/job.js';
import type { Row } from '../harness/row.js';

export const row: Row = async ({ scratch, shared, threads, peer }) => {
  const options = {
    config: shared('models/cifar-fs/adapters.json'),
    cacheDir: join(scratch, 'cache'),
    threads,
  };
  const out = join(scratch, 'features.npy');
  await embed({
    ...options,
    data: await unpackCifar(join(scratch, 'data'), { test: 600 }),
    encoder: 'conv4',
    out,
  });
  const job = { ...options, baseline: 'protonet', with: [], episodes: 10_000 };
  await inOwnProcess('compare', job);
  return [
    {
      work: '10,000 ProtoNet episodes from cached embeddings (`conv4`)',
      ours: { name: 'fewfold', run: () => inOwnProcess('compare', job) },
      peers: [{ name: 'EasyFSL', run: () => peer('few_shot.py', 'episodes', out) }],
    },
  ];
};
