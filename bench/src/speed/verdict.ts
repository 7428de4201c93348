// The job of `whole` at the default number of episodes, where embedding is most of it. This row ignores --threads.
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { unpackCifar } from '../harness/cifar.js';
import { runPeer } from '../harness/environment.js';
import { inOwnProcess } from '../harness/job.js';
import type { Row } from '../harness/row.js';

const THREADS = 2;

export const row: Row = async ({ scratch, shared }) => {
  const data = await unpackCifar(join(scratch, 'data'), { train: 200, test: 600 });
  const model = (name: string) => shared('models/cifar-fs', name);
  const job = {
    config: model('adapters.json'),
    data,
    baseline: 'protonet',
    with: 'simforest',
    fusion: 'mean',
  };
  const cold = () => ({
    ...job,
    episodes: 1000,
    threads: THREADS,
    cacheDir: mkdtempSync(join(scratch, 'cache-')),
  });
  return [
    {
      work: 'The whole `compare`, cold, 1,000 episodes, 2 threads (`conv4`, `resnet18`)',
      ours: { name: 'fewfold', run: () => inOwnProcess('compare', cold()) },
      peers: [
        {
          name: 'ONNX Runtime and scikit-learn',
          run: () => runPeer('verdict.py', THREADS, [data, model('conv4.onnx'), model('resnet18.onnx')]),
        },
      ],
    },
  ];
};
