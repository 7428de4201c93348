import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createRandom, divideClasses, sha256 } from '@fewfold/core';
import { encodePng } from '@fewfold/vision';
import { describe, expect, it } from 'vitest';
import { scratch } from './support/scratch.js';
import { ROOT } from './support/shared.js';
import { TENSORFLOW } from './support/tensorflow.js';

function write(path: string, content: string | Uint8Array): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

/** Eighteen class folders with no splits. The images of the test classes are damaged, so reading one fails. */
async function writePhotos(): Promise<string> {
  const folder = scratch();
  const random = createRandom(0, 'photos');
  const classes = [...'abcdefghijklmnopqr'].map((name) => ({ name, images: [] }));
  const { test } = divideClasses(classes, 2, createRandom(0, 'class split'));
  for (const each of classes) {
    for (let i = 0; i < 9; i++) {
      const data = new Uint8Array(20 * 16 * 3).map(() => random.int(256));
      const image = test.includes(each)
        ? 'damaged'
        : await encodePng({ width: 20, height: 16, channels: 3, data });
      write(join(folder, each.name, `${i}.png`), image);
    }
  }
  return folder;
}

const TINY = ['pretrain', '--data', await writePhotos(), ...'--out tiny.onnx --size 16 --way 2'.split(' ')];

/** `prelude` is JavaScript that runs first. */
function fewfold(cwd: string, args: readonly string[], { prelude = '', env = process.env } = {}) {
  const node = ['--import', `data:text/javascript,${encodeURIComponent(prelude)}`, join(ROOT, 'api/bin.js')];
  const common = ['--threads', '1', '--cache-dir', scratch()];
  return spawnSync(process.execPath, [...node, ...args, ...common], { cwd, env, encoding: 'utf8' });
}

describe('fewfold pretrain', () => {
  it.each([
    ['tiny.onnx', 'mine', [], 'tiny.onnx exists'],
    ['adapters.json', '{"version":1,"encoders":{"tiny":{"path":"tiny.onnx"}}}', [], 'has an encoder "tiny"'],
    ['adapters.json', '{"version":1,"scorers":{"simforest-tiny":{"type":"x"}}}', [], 'has a scorer'],
    ['adapters.json', '{"version":1}', ['--out', 'adapters.json', '--force'], 'must name an .onnx file'],
    ['adapters.json', '{"version":1}', ['--name', 'a:b'], 'a name without ":"'],
    ['models', 'mine', ['--out', 'models/tiny.onnx'], 'cannot write models/tiny.onnx'],
  ])(
    'refuses before training, and changes nothing, when %s holds %s and flags are %j',
    (file, content, flags, message) => {
      const cwd = scratch();
      write(join(cwd, file), content);
      const { status, stderr } = fewfold(cwd, [...TINY, ...flags]);
      expect(stderr).toContain(message);
      expect(status).toBe(2);
      expect(readdirSync(cwd)).toEqual([file]);
      expect(readFileSync(join(cwd, file), 'utf8')).toBe(content);
    },
  );
});

const isBesideFewfold = ['tfjs-node', 'tfjs-node-gpu'].some((name) =>
  existsSync(join(ROOT, 'node_modules/@tensorflow', name)),
);

describe.skipIf(isBesideFewfold)('fewfold pretrain without the native backend', () => {
  const env = { ...process.env, NODE_PATH: '' };

  it('prints the install line', () => {
    const { status, stderr } = fewfold(scratch(), TINY, { env });
    expect(stderr).toContain('npm install @tensorflow/tfjs-node');
    expect(status).toBe(2);
  });

  it('tries both packages of the working directory in order, and says why neither loads', () => {
    const cwd = scratch();
    for (const name of ['tfjs-node', 'tfjs-node-gpu']) {
      write(join(cwd, 'node_modules/@tensorflow', name, 'index.js'), `throw new Error('${name} is unbuilt')`);
    }
    const { status, stderr } = fewfold(cwd, TINY, { env });
    expect(stderr).toMatch(/tfjs-node-gpu is unbuilt\n.*tfjs-node is unbuilt\n/);
    expect(status).toBe(2);
  });
});

describe.skipIf(!TENSORFLOW)('fewfold pretrain on the native backend', () => {
  const args = [...TINY, '--epochs', '4', '--json'];

  it('resumes after a kill, and writes the very file that an unbroken run writes', () => {
    const [whole, broken] = [scratch(), scratch()];
    const asNode23 = 'import util from "node:util"; delete util.isNullOrUndefined';
    const unbroken = fewfold(whole, args, { prelude: asNode23 });
    expect(unbroken.stderr).toMatch(
      /^Estimated time: .*\nRecipe small: .*\nEpoch 1\/4: loss .* val 2-way 1-shot/m,
    );
    const { history, ...result } = JSON.parse(unbroken.stdout);
    expect(result).toMatchObject({ version: 1, encoder: 'tiny', classes: 8, images: 72, resumedSteps: 0 });

    const prelude =
      'process.stderr.write = (line) => /^Epoch 2/.test(line) && process.kill(process.pid, "SIGKILL")';
    expect(fewfold(broken, args, { prelude }).signal).toBe('SIGKILL');
    expect(readdirSync(broken)).toEqual(['tiny.onnx.checkpoint']);
    expect(JSON.parse(fewfold(broken, args).stdout)).toMatchObject({ resumedSteps: 4, history });
    expect(readdirSync(broken)).toEqual(['adapters.json', 'tiny.onnx']);
    const [first, second] = [whole, broken].map((cwd) => sha256(readFileSync(join(cwd, 'tiny.onnx'))));
    expect(second).toBe(first);
  });

  it('keeps a file that appears during training, until --force finishes from the checkpoint', () => {
    const cwd = scratch();
    const prelude = `import fs from "node:fs"; process.stderr.write = () => fs.existsSync("tiny.onnx.checkpoint") && fs.writeFileSync("tiny.onnx", "mine")`;
    expect(fewfold(cwd, args, { prelude }).status).toBe(2);
    expect(readFileSync(join(cwd, 'tiny.onnx'), 'utf8')).toBe('mine');
    expect(JSON.parse(fewfold(cwd, [...args, '--force']).stdout)).toMatchObject({
      steps: 8,
      resumedSteps: 8,
    });
  });

  it('adds a plug-in that the printed compare command runs, with an accuracy above chance', () => {
    const cwd = scratch();
    const [data, path] = ['glyphs.zip', 'conv4-encoder.onnx'].map((file) =>
      join(ROOT, 'examples/glyphs', file),
    );
    const encoders = { conv4: { path, preprocess: { invert: true } } };
    const scorers = { protonet: { type: 'protonet', encoder: 'conv4' } };
    write(join(cwd, 'config/adapters.json'), JSON.stringify({ version: 1, data, encoders, scorers }));
    const flags =
      '--config config/adapters.json --out models/own.onnx --size 16 --epochs 6 --max-per-class 12';
    const { stdout } = fewfold(cwd, ['pretrain', ...flags.split(' ')]);
    const next = /^Next: fewfold (.*)$/m.exec(stdout)?.[1].split(' ') ?? [];
    const { runs } = JSON.parse(
      fewfold(cwd, [...next, ...'--max-per-class 8 --query 5 --episodes 100 --fusion mean --json'.split(' ')])
        .stdout,
    );
    expect(runs[0].scorers['simforest-own'].accuracy).toBeGreaterThan(0.25);
  });
});
