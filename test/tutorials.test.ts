// Follows each tutorial in an empty folder. The one on photos downloads DINOv2-small, which FEWFOLD_HUB=1 allows.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { follow, TUTORIALS } from '../scripts/dist/tutorial.js';
import { scratch } from './support/scratch.js';

const env = { ...process.env, FEWFOLD_CACHE_DIR: scratch() };

/** How each output begins. Numbers are left out, because other hardware rounds differently. */
function openings(page: string): string[] {
  return [...page.matchAll(/^```text\n(.*)/gm)].map(([, line]) =>
    (line.match(/\p{L}+/gu) ?? []).slice(0, 5).join(' '),
  );
}

for (const name of readdirSync(TUTORIALS)) {
  const page = readFileSync(join(TUTORIALS, name), 'utf8');
  it.skipIf(page.includes('fewfold init') && !process.env.FEWFOLD_HUB)(`${name} runs as it says`, () => {
    expect(openings(page)).not.toContain('');
    expect(openings(follow(page, env)), 'run `npm run docs:tutorials`').toEqual(openings(page));
  });
}
