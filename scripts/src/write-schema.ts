// Writes adapters.schema.json from the schemas that fewfold validates with. A test fails when it is out of date.
import { writeFileSync } from 'node:fs';
import { configSchema } from '@fewfold/core';
import { registryWith } from '../../packages/app/dist/workspace/plugins.js';

const { types } = registryWith();
const schema = configSchema(Object.fromEntries([...types].map(([name, { options }]) => [name, options])));
writeFileSync(process.argv[2] ?? 'adapters.schema.json', `${JSON.stringify(schema, null, 2)}\n`);
