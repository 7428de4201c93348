import { describe, expect, it } from 'vitest';
import { createProgram } from '../../packages/cli/dist/program.js';
import { TENSORFLOW } from '../support/tensorflow.js';
import { fewfold } from '../support/toy.js';
import { RELEASES, readFixture, releasedProject } from './fixtures.js';

const commands = RELEASES.flatMap(([release, folder]) =>
  Object.entries(readFixture(folder, 'flags.json')).map(([name, released]) => [name, release, released]),
);

it.each(commands)('%s takes what it took in %s', (name, _, released) => {
  const command = createProgram('').commands.find((each) => each.name() === name);
  // What a value is called is only help. Whether it is needed is not.
  const form = (text) => text.replace(/([<[])[^>\]]*?(\.\.\.)?[>\]]/g, '$1$2');
  expect(command.options.map(({ flags }) => form(flags))).toEqual(
    expect.arrayContaining(released.flags.map(form)),
  );
  expect(released.required).toEqual(
    expect.arrayContaining(command.options.filter(({ mandatory }) => mandatory).map(({ long }) => long)),
  );
  expect(form(command.usage().replace('[options]', '').trim())).toBe(form(released.arguments));
});

/** Each value of a document, by its path. */
function leavesOf(value, path = []) {
  if (typeof value !== 'object' || value === null) return [[path.join('.'), value]];
  return Object.entries(value).flatMap(([key, each]) => leavesOf(each, [...path, key]));
}

describe.each(RELEASES)('--json has every field of %s, and its figures:', (_, release) => {
  const { folder } = releasedProject(release);
  const calls = readFixture(release, 'outputs.json').filter(
    ({ command }) => TENSORFLOW || !/^pretrain/.test(command),
  );

  it.each(calls.map((call) => [call.command, call]))('%s', (command, { output, figures }) => {
    const { stdout, stderr, status } = fewfold(folder, ...command.split(' '), '--json');
    expect(status, stderr).toBe(0);
    const found = leavesOf(JSON.parse(stdout));
    // What was chosen, and so the length of a list and the names of scorers, is no part of the format.
    const fieldsOf = (leaves) => [
      ...new Set(
        leaves
          .filter(([path, value]) => value !== null && !/^warnings/.test(path))
          .map(
            ([path, value]) => path.replace(/\.\d+|(?<=\.(scorers|breakdown))\.[^.]+/g, '.*') + typeof value,
          ),
      ),
    ];
    expect(fieldsOf(found)).toEqual(expect.arrayContaining(fieldsOf(leavesOf(output))));
    expect(Object.keys(JSON.parse(stdout))).toEqual(expect.arrayContaining(Object.keys(output)));

    const held = leavesOf(output).filter(([path]) => figures && new RegExp(`^(${figures})`).test(path));
    const near = (value) => expect.closeTo(value, 3 - Math.log10(Math.max(1, Math.abs(value))));
    expect(Object.fromEntries(found)).toMatchObject(
      Object.fromEntries(
        held.map(([path, value]) => [path, typeof value === 'number' ? near(value) : value]),
      ),
    );
  });
});
