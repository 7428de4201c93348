import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratch } from './support/scratch.js';
import { ROOT } from './support/shared.js';

const cwd = scratch();
const rows = Array.from(
  { length: 40 },
  (_, i) => `animal ${i};${(i % 2) * 9 + (i % 5)},5;${['owl', 'fox'][i % 2]}`,
);
writeFileSync(
  join(cwd, 'animals.csv'),
  ['\ufeffWeighed in May', '', 'Name;Weight;Kind', ...rows].join('\r\n'),
);

function tabular(...flags: string[]) {
  const args = ['tabular', 'animals.csv', '--label', 'kind', '--splits', '2', '--threads', '1', ...flags];
  return spawnSync(process.execPath, [join(ROOT, 'api/bin.js'), ...args], { cwd, encoding: 'utf8' });
}

it("prints accuracy and time per method, and accuracy by rounds, for a spreadsheet's file", () => {
  const { stdout } = tabular('--ignore', 'name', '--method', 'gbrff2,pbrff');
  expect(stdout).toContain('40 rows, 1 feature, 2 classes');
  expect(stdout).toMatch(/^pbrff +100\.00 ± 0\.00 +[\d.]+$/m);
  expect(stdout).toMatch(/^ +100 +100\.00 +100\.00$/m);
});

it('prints one JSON document, and tunes around a parameter that is given', () => {
  const { methods } = JSON.parse(tabular('--ignore', 'name', '--tune', '--lambda', '0.01', '--json').stdout);
  expect(methods.gbrff2.accuracy).toBe(1);
  expect(methods.gbrff2.bySplit[0].parameters).toEqual({ gamma: 4, lambda: 0.01 });
});

it('exits with status 2 at a text cell, and names its row and column', () => {
  const { status, stdout, stderr } = tabular();
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toMatch(
    /^error: animals\.csv: row 4, column "Name": "animal 0" is not a number\..*--ignore\.\n$/,
  );
});
