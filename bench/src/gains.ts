// The tables of docs/gains.md. Embeddings and fitted state go to the usual cache.
// Usage: FEWFOLD_SHARED=FOLDER npm run bench:gains -- [TABLE…] [--backbones adapters.json] [--domains adapters.json]
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { entryOf, InputError, unknownName } from '@fewfold/core';
import { backboneTable } from './gains/backbones.js';
import { ownDomainTable, sharedDomainTable } from './gains/domains.js';
import { mainTables } from './gains/main-table.js';
import { recipeTable } from './gains/recipe.js';
import { ingredientTable, selfTables } from './gains/self.js';
import { testTimeTables } from './gains/test-time.js';
import { refinementTable, transductiveTable } from './gains/transductive.js';
import { runMain } from './harness/environment.js';

const TABLES = {
  self: selfTables,
  domains: sharedDomainTable,
  ingredients: ingredientTable,
  transductive: transductiveTable,
  refinement: refinementTable,
  recipe: recipeTable,
  main: mainTables,
  'test-time': testTimeTables,
};

await runMain(async () => {
  const { positionals, values } = parseArgs({
    allowPositionals: true,
    options: { backbones: { type: 'string' }, domains: { type: 'string' } },
  });
  for (const name of positionals.length > 0 || Object.keys(values).length > 0
    ? positionals
    : Object.keys(TABLES)) {
    const table = entryOf(TABLES, name);
    if (!table) throw new InputError(unknownName('table', name, Object.keys(TABLES)));
    console.log(`${await table()}\n`);
  }
  if (values.backbones) console.log(await backboneTable(values.backbones));
  if (values.domains) console.log(await ownDomainTable(resolve(values.domains)));
});
