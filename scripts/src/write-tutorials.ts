// Runs the tutorials, or those that are named, and writes their real output into their pages.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { follow, TUTORIALS } from './tutorial.js';

const named = process.argv.slice(2);
for (const name of named.length > 0 ? named : readdirSync(TUTORIALS)) {
  const path = join(TUTORIALS, name);
  writeFileSync(path, follow(readFileSync(path, 'utf8')));
}
