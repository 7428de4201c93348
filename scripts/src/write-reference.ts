// Writes docs/reference from the code. A test fails when those pages are out of date.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { createProgram } from '../../packages/cli/dist/program.js';
import { flagsPage, keysPage } from './reference.js';

const ROOT = resolve(import.meta.dirname, '../..');
const folder = process.argv[2] ?? join(ROOT, 'docs/reference');
// `npm run schema` writes this file, and another test keeps it current.
const schema = JSON.parse(readFileSync(join(ROOT, 'adapters.schema.json'), 'utf8'));

mkdirSync(folder, { recursive: true });
writeFileSync(join(folder, 'flags.md'), flagsPage(createProgram('adapters.json')));
writeFileSync(join(folder, 'keys.md'), keysPage(schema));
