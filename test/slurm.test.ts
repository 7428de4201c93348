// examples/slurm, with plain processes in place of a cluster.
import { spawnSync } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { compare, embed } from 'fewfold';
import { expect, it } from 'vitest';
import { ROOT } from './support/shared.js';
import { BIN, toyProject, write } from './support/toy.js';

/** Runs a job at once, and the tasks of an array side by side. */
const SBATCH = `#!/bin/bash
tasks=1
while [[ $1 == --* ]]; do
  echo "$1" >>flags.txt
  [[ $1 == --array=1-* ]] && tasks=\${1#--array=1-}
  shift
done
for task in $(seq "$tasks"); do SLURM_JOB_ID=7 SLURM_ARRAY_TASK_ID=$task bash "$@" >>jobs.log & done
wait
echo '7;cluster'
`;

const toy = await toyProject();
chmodSync(write(toy.path('bin/sbatch'), SBATCH), 0o755);

function submit(cacheDir, ...args) {
  const PATH = toy.path('bin') + delimiter + process.env.PATH;
  const env = { ...process.env, PATH, FEWFOLD: `node ${BIN}`, FEWFOLD_CACHE_DIR: cacheDir };
  return spawnSync(join(ROOT, 'examples/slurm/submit.sh'), args, { cwd: toy.folder, env, encoding: 'utf8' });
}

it.skipIf(process.platform === 'win32')(
  "an array and a comparison give a single process's result",
  async () => {
    const cacheDir = toy.path('shared');
    const { status, stderr } = submit(cacheDir, '3', '--episodes', '20');
    expect(status, stderr).toBe(0);
    const read = (name) => readFileSync(toy.path(name), 'utf8');
    expect(read('flags.txt')).toContain('--dependency=afterok:7\n');
    // Each of three tasks embedded a third of the 600 images, for two encoders, and left nothing out.
    expect(read('jobs.log').match(/200 images, 200 new/g)).toHaveLength(6);
    const { encoders } = await embed({ ...toy.options, cacheDir });
    expect(Object.values(encoders).map(({ computed }) => computed)).toEqual([0, 0]);

    const alone = await compare({ ...toy.options, episodes: 20 });
    expect(JSON.parse(read('compare-7.json')).runs).toEqual(JSON.parse(JSON.stringify(alone.runs)));
  },
);

it.skipIf(process.platform === 'win32')('asks for a number of shards and a shared cache', () => {
  for (const { status, stderr } of [submit('', '3'), submit(toy.path('shared'), '--episodes', '20')])
    expect([status, stderr]).toEqual([2, expect.stringContaining('Usage')]);
});
