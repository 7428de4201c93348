// `--with auto` and `--with self` against the first release's `auto`, which had no `self` among its candidates.
// Accuracy is that of ProtoNet with what was chosen. This row ignores --threads.
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { FIRST_RELEASE, firstRelease } from '../harness/first-release.js';
import { inBuild, inOwnProcess } from '../harness/job.js';
import type { Row } from '../harness/row.js';

export const row: Row = async ({ scratch, shared }) => {
  const old = await firstRelease(scratch);
  const cold = (plugins: string) => ({
    config: shared('models/cifar-fs/adapters.json'),
    cacheDir: mkdtempSync(join(scratch, 'cache-')),
    baseline: 'protonet',
    with: plugins,
    maxPerClass: 120,
    threads: 2,
  });
  return [
    {
      work: 'Choosing plug-ins, cold, 120 images a class, 1,000 episodes, 2 threads',
      // It stands first, so that each of the others is given as a share of its time.
      ours: { name: `\`--with auto\` in ${FIRST_RELEASE}`, run: () => inBuild(old, 'compare', cold('auto')) },
      peers: ['auto', 'self'].map((plugins) => ({
        name: `\`--with ${plugins}\``,
        run: () => inOwnProcess('compare', cold(plugins)),
      })),
    },
  ];
};
