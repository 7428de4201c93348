// Accuracy is ProtoNet's on each side's embeddings, over 1,000 episodes of its own, and is not in the time.
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { unpackCifar } from '../harness/cifar.js';
import { inOwnProcess } from '../harness/job.js';
import type { Row } from '../harness/row.js';

export const row: Row = async ({ scratch, shared, threads, peer }) => {
  const data = await unpackCifar(join(scratch, 'data'), { test: 600 });
  return ['conv4', 'resnet18'].map((encoder) => ({
    work: `Embed 12,000 images with a cold cache (\`${encoder}\`)`,
    ours: {
      name: 'fewfold',
      async run() {
        const cacheDir = mkdtempSync(join(scratch, 'cache-'));
        const options = { config: shared('models/cifar-fs/adapters.json'), data, cacheDir, threads };
        const measured = await inOwnProcess('embed', { ...options, encoder });
        const { accuracy } = await inOwnProcess('compare', {
          ...options,
          baseline: `protonet:${encoder}`,
          with: [],
        });
        return { ...measured, accuracy };
      },
    },
    peers: [
      {
        name: 'PyTorch',
        run: () => peer('few_shot.py', 'embed', data, shared(`models/cifar-fs/${encoder}.onnx`)),
      },
    ],
  }));
};
