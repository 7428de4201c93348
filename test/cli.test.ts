import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { compare, predict, score } from 'fewfold';
import { describe, expect, it } from 'vitest';
import { scratch } from './support/scratch.js';
import { ROOT } from './support/shared.js';
import { classes, fewfold, TOY_CONFIG, toyProject, write, writeClasses } from './support/toy.js';

const toy = await toyProject();

it('demo fits one screen: the verdict, each baseline against + simforest, and the next command', () => {
  const { status, stdout, stderr } = fewfold(scratch(), 'demo', '--episodes', '100');
  // A slow machine adds lines of progress.
  expect([status, stderr.replace(/^progress: .*\n/gm, '')]).toEqual([0, '']);
  expect(stdout).toMatch(/^With calibrated fusion, simforest helps protonet/);
  for (const row of ['protonet', 'feat', 'simforest', 'protonet . simforest .calibrated.'])
    expect(stdout).toMatch(new RegExp(`^${row} +[6-9]\\d\\.\\d\\d ± `, 'm'));
  const lines = stdout.trimEnd().split('\n');
  expect(lines.at(-1)).toMatch(/^Next: fewfold /);
  expect(lines.length).toBeLessThanOrEqual(20);
  expect(Math.max(...lines.map(({ length }) => length))).toBeLessThanOrEqual(100);
});

it('compare suggests a next command that works, and --details adds the controls', () => {
  const flags = [
    '--config',
    toy.amended({}).config,
    '--baseline',
    'protonet,protonet:a',
    '--episodes',
    '200',
  ];
  const { stdout } = toy.run('compare', ...flags);
  const next = /^Next: fewfold (.*)$/m.exec(stdout)[1].split(' ');
  const saved = toy.run(...next, '--details').stdout;
  expect(saved).toContain(`Next: fewfold bundle --config ${flags[1]} --scorer best`);
  expect([stdout, saved].map((text) => /^centroid:b +control.*Over best member/ms.test(text))).toEqual([
    false,
    true,
  ]);
});

it('--min-gain exits with status 3 when the class interval starts below it', () => {
  const gate = (least) =>
    toy.run('compare', '--fusion', 'calibrated', '--episodes', '200', '--min-gain', least, '--json');
  const [passed, failed] = [gate('0'), gate('0.5')];
  expect([passed.status, failed.status]).toEqual([0, 3]);
  expect(JSON.parse(failed.stdout).gate).toEqual({ minGain: 0.5, passed: false });
});

describe('bad input gets one message and exit status 2', async () => {
  write(toy.path('text.onnx'), 'not a model');
  write(toy.path('comma.json'), '{\n  "version": 1,\n}');
  await writeClasses(toy.path('few'), classes('c', 4, 20));
  const config = (changes) => ['--config', toy.amended(changes).config];
  const encoder = (entry) => config({ encoders: { a: { ...TOY_CONFIG.encoders.a, ...entry } } });

  it.each([
    ['a missing configuration', ['--config', 'nowhere.json'], /no configuration at .*nowhere\.json/],
    ['broken JSON', ['--config', 'comma.json'], /line 3, column 1: a comma/],
    ['a newer format', config({ version: 2 }), /version 2.*Upgrade/],
    ['a missing dataset', ['--data', 'nowhere'], /nowhere/],
    [
      'a missing model',
      encoder({ path: 'gone.onnx' }),
      /scorer "protonet": encoder "a": .*gone\.onnx: there is no such/,
    ],
    ['a file that is not ONNX', encoder({ path: 'text.onnx' }), /text\.onnx is not an ONNX model/],
    [
      'a misspelt key',
      encoder({ preprocess: { maen: [0] } }),
      /encoders\.a\.preprocess: unknown key "maen"\. Did you mean "mean"/,
    ],
    [
      'a misspelt option',
      config({ scorers: { p: { type: 'protonet', encodr: 'a' } } }),
      /scorer "p".*Did you mean "encoder"/,
    ],
    ['a reserved name', config({ scorers: { auto: { type: 'protonet' } } }), /"auto" must be a name without/],
    ['an unknown scorer', ['--baseline', 'protnet'], /unknown scorer "protnet"\. Did you mean "protonet"/],
    ['an inherited name', ['--baseline', 'constructor'], /unknown scorer "constructor"/],
    ['an unknown type', config({ scorers: { p: { type: 'protonett' } } }), /unknown type "protonett"/],
    ['an unknown rule', ['--fusion', 'max'], /unknown fusion rule "max"/],
    [
      'a circle',
      config({
        scorers: { e: { type: 'ensemble', members: ['f'] }, f: { type: 'ensemble', members: ['e'] } },
      }),
      /depends on itself/,
    ],
    ['too few classes', ['--way', '11'], /needs 11 test classes, and there are 10/],
    ['too few classes to divide', ['--data', 'few'], /4 classes are too few.*fewfold evaluate/],
    ['too few images', ['--shot', '10'], /fewer than 25 images.*test10 \(20\)/],
    ['a way of 1', ['--way', '1'], /way must be a whole number of at least 2/],
    ['a word for a number', ['--episodes', 'many'], /--episodes.*whole number/],
    ['an unknown device', ['--device', 'gpu'], /unknown device "gpu"/],
    ['a device that cannot start', ['--device', 'qnn'], /the device "qnn" cannot start.*--device cpu/],
    ['a missing plug-in', config({ plugins: ['no-such-package'] }), /plug-in "no-such-package".*installed/],
  ])('%s', (_, flags, message) => {
    const { status, stdout, stderr } = toy.run('compare', '--episodes', '2', ...flags);
    expect(stderr).toMatch(message);
    expect([status, stdout, stderr.trimEnd().split('\n').length]).toEqual([2, '', 1]);
  });
});

it.each([
  ['compare', '--markdown', 'a.onnx'],
  ['compare', '--per-query', 'adapters.json'],
  ['embed', '--encoder', 'a', '--out', 'b.onnx'],
  ['bundle', '--scorer', 'protonet', '--support', 'data/test', '--out', 'a.onnx'],
])('%s %s %s never writes over an input', (...args) => {
  expect(toy.run(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining('which is an input') });
});

it.each([
  ['compare', { shots: 5 }, 'unknown option "shots". Did you mean "shot"?'],
  ['compare', { episodes: '5' }, '"episodes" must be of type number, not string'],
  ['compare', { shot: [] }, 'at least one shot'],
  ['predict', { images: 'folder' }, '"images" must be of type list'],
  ['score', { scorer: 'protonet' }, '"episodesFile" is missing'],
])('the library answers %s(%j) with an InputError', async (name, options, message) => {
  await expect({ compare, predict, score }[name]({ ...toy.options, ...options })).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining(message),
  });
});

describe('the published schema', () => {
  const published = readFileSync(join(ROOT, 'adapters.schema.json'), 'utf8');

  it('is up to date (npm run schema)', () => {
    const path = join(scratch(), 'schema.json');
    execFileSync(process.execPath, [join(ROOT, 'scripts/dist/write-schema.js'), path]);
    expect(published).toBe(readFileSync(path, 'utf8'));
  });

  it('accepts the example, and refuses an option of another type', () => {
    const accepts = new Ajv({ strict: false }).compile(JSON.parse(published));
    expect(accepts(JSON.parse(readFileSync(join(ROOT, 'adapters.json'), 'utf8')))).toBe(true);
    expect(accepts({ version: 1, scorers: { p: { type: 'protonet', encoder: 'a', trees: 5 } } })).toBe(false);
  });
});
