// The tables of docs/gains.md. Embeddings and fitted state go to the usual cache.
// Usage: FEWFOLD_SHARED=FOLDER npm run bench:gains -- [recipe] [main] [test-time] [--backbones adapters.json]
import { parseArgs } from 'node:util';
import { entryOf, InputError, unknownName } from '@fewfold/core';
import { backboneTable } from './gains/backbones.js';
import { mainTables } from './gains/main-table.js';
import { recipeTable } from './gains/recipe.js';
import { testTimeTables } from './gains/test-time.js';
import { runMain } from './harness/environment.js';

const TABLES = { recipe: recipeTable, main: mainTables, 'test-time': testTimeTables };

await runMain(async () => {
  const { positionals, values } = parseArgs({
    allowPositionals: true,
    options: { backbones: { type: 'string' } },
  });
  for (const name of positionals.length > 0 || values.backbones ? positionals : Object.keys(TABLES)) {
    const table = entryOf(TABLES, name);
    if (!table) throw new InputError(unknownName('table', name, Object.keys(TABLES)));
    console.log(`${await table()}\n`);
  }
  if (values.backbones) console.log(await backboneTable(values.backbones));
});
