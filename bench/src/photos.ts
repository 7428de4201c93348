// How well a classifier from a few photos does with DINOv2-small, and whether its promises hold, for docs/classify.md.
// Usage: FEWFOLD_SHARED=FOLDER npm run bench:photos -- [--only SET] [--table accuracy|promises|audit] [--threads N]
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { init } from '@fewfold/app';
import { InputError, type Split, unknownName, writeAtomically } from '@fewfold/core';
import { readSource, sourceOf } from '@fewfold/datasets';
import { countOf, runMain, withBench } from './harness/environment.js';
import { SETS } from './photos/sets.js';
import { accuracyTable, auditLine, promiseTable } from './photos/tables.js';

const TABLES = { accuracy: accuracyTable, promises: promiseTable, audit: auditLine };

await runMain(async () => {
  const { values } = parseArgs({
    options: {
      only: { type: 'string' },
      table: { type: 'string' },
      threads: { type: 'string', default: '2' },
    },
  });
  const [sets, tables] = [some('set', SETS, values.only), some('table', TABLES, values.table)];
  await withBench(countOf('threads', values.threads), async ({ scratch, threads }) => {
    let folders = 0;
    const saved = (classes: Split): string => {
      const folder = join(scratch, `${folders++}`);
      for (const { name, images } of classes) {
        for (const source of images.map(sourceOf))
          writeAtomically(join(folder, name, source.name.replaceAll('/', '~')), readSource(source));
      }
      return folder;
    };
    const options = { config: join(scratch, 'adapters.json'), threads };
    for (const [name, open] of sets) {
      const photos = await open();
      await init({ ...options, support: saved(photos.train), force: true });
      for (const [, table] of tables) console.log(`${name}\n\n${await table({ options, saved }, photos)}\n`);
    }
  });
});

function some<T>(what: string, all: Readonly<Record<string, T>>, only?: string): [string, T][] {
  const chosen = Object.entries(all).filter(([name]) => name === (only ?? name));
  if (chosen.length > 0) return chosen;
  throw new InputError(unknownName(what, String(only), Object.keys(all)));
}
