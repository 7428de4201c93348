// Every file under fixtures/ was written by the release ebf3223, but format-2.fewfold, which comes from the release
// that brought that format. When a test in this folder fails, a change has broken users' programs or files: mend the
// change or write a migration, and never make a fixture again.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from '../support/scratch.js';

export const fixture = (...parts) => join(import.meta.dirname, 'fixtures', ...parts);

export const readFixture = (...parts) => JSON.parse(readFileSync(fixture(...parts), 'utf8'));

/** A copy of a project whose configuration has every scorer type and nearly every key. */
export function releasedProject() {
  const folder = scratch();
  cpSync(fixture('project'), folder, { recursive: true });
  const path = (...parts) => join(folder, ...parts);
  return { folder, path, options: { config: path('adapters.json'), cacheDir: path('cache') } };
}
