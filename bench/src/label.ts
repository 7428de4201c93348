// How accurate a classifier from a few answers to `label` is, and how fast a large pile is, for docs/label.md.
// Usage: FEWFOLD_SHARED=FOLDER npm run bench:label -- [--only blood|grocery|scale] [--piles 4] [--threads N]
import { parseArgs } from 'node:util';
import { InputError, unknownName } from '@fewfold/core';
import { countOf, runMain, withBench } from './harness/environment.js';
import { accuracy } from './label/accuracy.js';
import { scale } from './label/scale.js';

await runMain(async () => {
  const text = (value: string) => ({ type: 'string', default: value }) as const;
  const { values } = parseArgs({
    options: { only: { type: 'string' }, piles: text('4'), threads: text('2') },
  });
  const piles = countOf('piles', values.piles);
  await withBench(countOf('threads', values.threads), async (bench) => {
    const parts = {
      // First, because it reads the peak memory of this process.
      scale: () => scale(bench),
      blood: () => accuracy(bench, { set: 'blood', budgets: [16, 40], batch: 4, piles }),
      grocery: () => accuracy(bench, { set: 'grocery', budgets: [82], batch: 10, piles }),
    };
    const { only } = values;
    if (only !== undefined && !Object.hasOwn(parts, only))
      throw new InputError(unknownName('part', only, Object.keys(parts)));
    for (const [name, part] of Object.entries(parts))
      if (name === (only ?? name)) console.log(`${await part()}\n`);
  });
});
