// The release ebf3223 wrote the files under fixtures/, and a later release wrote those in the folder of its name.
// format-2.fewfold comes from the release that brought that format. When a test in this folder fails, a change has
// broken users' programs or files: mend the change or write a migration, and never make a fixture again.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from '../support/scratch.js';

export const fixture = (...parts) => join(import.meta.dirname, 'fixtures', ...parts);

export const readFixture = (...parts) => JSON.parse(readFileSync(fixture(...parts), 'utf8'));

/** Each release, and the folder of its fixtures. */
export const RELEASES = Object.entries({ ebf3223: '.', '056ff36': '056ff36' });

/** A copy of a project whose configuration has every scorer type and nearly every key, as a release left it. */
export function releasedProject(release = '.') {
  const folder = scratch();
  cpSync(fixture('project'), folder, { recursive: true });
  if (release !== '.') cpSync(fixture(release, 'adapters.json'), join(folder, 'adapters.json'));
  const path = (...parts) => join(folder, ...parts);
  return { folder, path, options: { config: path('adapters.json'), cacheDir: path('cache') } };
}
