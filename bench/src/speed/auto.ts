// `--with auto` and `--with self` against the last release. Accuracy is that of ProtoNet with what was chosen.
// This row ignores --threads.
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { inBuild, inOwnProcess } from '../harness/job.js';
import { LAST_RELEASE, lastRelease } from '../harness/last-release.js';
import type { Row } from '../harness/row.js';

export const row: Row = async ({ scratch, shared }) => {
  const old = await lastRelease(scratch);
  const cold = (plugins: string) => ({
    config: shared('models/cifar-fs/adapters.json'),
    cacheDir: mkdtempSync(join(scratch, 'cache-')),
    baseline: 'protonet',
    with: plugins,
    maxPerClass: 120,
    threads: 2,
  });
  return ['auto', 'self'].map((plugins) => ({
    work: `\`--with ${plugins}\`, cold, 120 images a class, 1,000 episodes, 2 threads`,
    ours: { name: 'fewfold', run: () => inOwnProcess('compare', cold(plugins)) },
    peers: [{ name: LAST_RELEASE, run: () => inBuild(old, 'compare', cold(plugins)) }],
  }));
};
