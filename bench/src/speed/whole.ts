// From image files to the accuracy of ProtoNet + SimForest under `mean` fusion. fewfold also scores the controls.
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { unpackCifar } from '../harness/cifar.js';
import { inOwnProcess } from '../harness/job.js';
import type { Row } from '../harness/row.js';

export const row: Row = async ({ scratch, shared, threads, peer }) => {
  const data = await unpackCifar(join(scratch, 'data'), { train: 200, test: 600 });
  const model = (name: string) => shared('models/cifar-fs', name);
  const job = {
    config: model('adapters.json'),
    data,
    threads,
    baseline: 'protonet',
    with: 'simforest',
    fusion: 'mean',
  };
  const cold = () => ({ ...job, episodes: 10_000, cacheDir: mkdtempSync(join(scratch, 'cache-')) });
  return [
    {
      work: 'The whole `compare`, cold, 10,000 episodes (`conv4`, `resnet18`)',
      ours: { name: 'fewfold', run: () => inOwnProcess('compare', cold()) },
      peers: [
        {
          name: 'EasyFSL and scikit-learn',
          run: () => peer('few_shot.py', 'whole', data, model('conv4.onnx'), model('resnet18.onnx')),
        },
      ],
    },
  ];
};
