import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { InputError, inLanes, threadOf } from '@fewfold/core';
import { expect, it } from 'vitest';
import { scratch } from '../../../../test/support/scratch.js';

const script = pathToFileURL(join(scratch(), 'worker.mjs'));
writeFileSync(
  script,
  `import { answerCalls, InputError } from '${new URL('../../dist/index.js', import.meta.url)}';
  let sum = 0;
  answerCalls({
    add: (number) => (sum += number),
    refuse() { throw new InputError('no'); },
    exit: () => process.exit(1),
    crash: () => new Promise(() => setImmediate(() => { throw new Error('crashed'); })),
  });`,
);

it('keeps state in each thread, and passes on the kind of an error', async () => {
  await threadOf(script, 0).call('add', 2);
  await expect(threadOf(script, 0).call('refuse')).rejects.toThrow(InputError);
  expect([await threadOf(script, 0).call('add', 3), await threadOf(script, 1).call('add', 3)]).toEqual([
    5, 3,
  ]);
});

it.each(['exit', 'crash'])(
  'replaces a thread after its %s, which costs only the calls under way',
  async (death) => {
    await expect(threadOf(script, 2).call(death)).rejects.toThrow(/stopped|crashed/);
    expect(await threadOf(script, 2).call('add', 7)).toBe(7);
  },
);

it('keeps the order across lanes, and starts nothing after a failure', async () => {
  const slowly = (item) => new Promise((resolve) => setTimeout(resolve, item, item));
  expect(await inLanes([9, 1, 5], 2, slowly)).toEqual([9, 1, 5]);
  const started = [];
  const failing = async (item) =>
    started.push(item) && (item === 1 ? Promise.reject(new Error('one')) : slowly(20));
  await expect(inLanes([0, 1, 2, 3], 2, failing)).rejects.toThrow('one');
  expect(started).toEqual([0, 1]);
});
