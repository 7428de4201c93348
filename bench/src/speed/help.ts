import { execFileSync } from 'node:child_process';
import { resolve } from 'node:path';
import { type Row, timed } from '../harness/row.js';

const side = (name: string, ...args: string[]) => ({
  name,
  run: async () => ({ seconds: (await timed(() => execFileSync(process.execPath, args))).seconds }),
});

export const row: Row = async () => [
  {
    work: '`--help`',
    ours: side('fewfold', resolve(import.meta.dirname, '../../../api/bin.js'), '--help'),
    peers: [side('an empty Node module', '--input-type=module', '-e', '')],
  },
];
