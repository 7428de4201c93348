import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { linkSync, readdirSync, readFileSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomically } from '@fewfold/core';
import { expect, it, onTestFinished } from 'vitest';
import { threadsOf } from '../packages/app/src/options/common.js';
import { checkOutputs } from '../packages/app/src/workspace/output-paths.js';
import { scratch } from './support/scratch.js';
import { ROOT } from './support/shared.js';
import { BIN, write } from './support/toy.js';

const node = (...args) => spawnSync(process.execPath, args, { cwd: ROOT, encoding: 'utf8' });

/** Writes a file in a process whose first rename runs `before`. */
function writeWith(before) {
  const folder = scratch();
  const script = `
    import fs from 'node:fs';
    const rename = fs.renameSync;
    let calls = 0;
    fs.renameSync = (...paths) => { if (calls++ === 0) { ${before} } rename(...paths); };
    const { writeAtomically } = await import('@fewfold/core');
    writeAtomically(${JSON.stringify(join(folder, 'out.json'))}, 'whole');
    setTimeout(() => console.log(process.listenerCount('SIGINT')), 200);`;
  const { signal, stdout } = node('--input-type=module', '-e', script);
  return {
    signal,
    stdout,
    files: readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'utf8')]),
  };
}

it('Ctrl-C during a write ends the process once the file is in place', () => {
  expect(writeWith("process.kill(process.pid, 'SIGINT');")).toEqual({
    signal: 'SIGINT',
    stdout: '',
    files: [['out.json', 'whole']],
  });
});

it('a rename that is blocked is tried again, and no signal stays hooked', () => {
  expect(writeWith("throw Object.assign(new Error(), { code: 'EBUSY' });")).toEqual({
    signal: null,
    stdout: '0\n',
    files: [['out.json', 'whole']],
  });
});

it('a write removes what a kill left of an earlier one, but not one under way', () => {
  const folder = scratch();
  const [old, other, fresh] = ['a', 'b', 'a'].map((name) => `${name}.${randomUUID()}.tmp`);
  for (const name of [old, other, fresh]) write(join(folder, name), '');
  for (const name of [old, other]) utimesSync(join(folder, name), 1, 1);
  writeAtomically(join(folder, 'a'), '');
  expect(readdirSync(folder).sort()).toEqual(['a', fresh, other]);
});

it('knows a file under any of its names, before it is written too', () => {
  const folder = scratch();
  const at = (name) => join(folder, name);
  linkSync(write(at('in.json'), ''), at('IN.JSON.twin'));
  symlinkSync(folder, at('link'));
  expect(() => checkOutputs({ '--out': at('IN.JSON.twin') }, [at('in.json')])).toThrow('which is an input');
  expect(() => checkOutputs({ '--a': at('new'), '--b': at('link/new') }, [])).toThrow('also given to --a');
  const { platform } = process;
  onTestFinished(() => Object.defineProperty(process, 'platform', { value: platform }));
  Object.defineProperty(process, 'platform', { value: 'darwin' });
  expect(() => checkOutputs({ '--a': at('new'), '--b': at('NEW') }, [])).toThrow('also given to --a');
});

it('cuts down a number of threads that the machine cannot use, and says so', () => {
  const warnings = [];
  const reporter = { warn: (message) => warnings.push(message) };
  const [few, many] = [2, 100_000].map((threads) => threadsOf({ threads, reporter }));
  expect([few, many < 100_000, warnings]).toEqual([
    2,
    true,
    [expect.stringContaining(`so ${many} are used`)],
  ]);
});

it('says plainly that a Node without zlib.crc32 is too old', () => {
  const { status, stderr } = node(
    '-r',
    write(join(scratch(), 'old.cjs'), "delete require('zlib').crc32"),
    BIN,
    'demo',
  );
  expect([status, stderr]).toEqual([2, expect.stringMatching(/^error: fewfold needs Node 20.15.*22.2/)]);
});
