import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, truncateSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { cache, compare, embed } from 'fewfold';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { scratch } from './support/scratch.js';
import { ROOT } from './support/shared.js';
import {
  BIN,
  integers,
  node,
  recorder,
  TOY_CONFIG,
  toyEncoder,
  toyProject,
  WIDTH,
  write,
} from './support/toy.js';

const toy = await toyProject();
const IMAGES = 600;
const run = (...args) => promisify(execFile)(process.execPath, args, { cwd: ROOT });
const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));

/** How many embeddings a run with this cache has to compute, and the file that it writes. */
async function fill(cacheDir, options = toy.options) {
  const out = join(scratch(), 'a.npy');
  const { encoders } = await embed({ ...options, cacheDir, encoder: 'a', out });
  return {
    computed: encoders.a.computed,
    npy: readFileSync(out).toString('latin1'),
    index: out.replace('.npy', '.index.json'),
  };
}

const reference = await fill(scratch());

it('--out writes a NumPy array and its index', () => {
  expect(reference.npy).toMatch(
    /^\x93NUMPY.{4}\{'descr': '<f4', 'fortran_order': False, 'shape': \(600, 16,\), \} *\n/s,
  );
  expect(reference.npy).toHaveLength(128 + 4 * IMAGES * WIDTH);
  const { rows } = JSON.parse(readFileSync(reference.index, 'utf8'));
  expect([rows.length, rows[0]]).toEqual([
    IMAGES,
    { file: 'train/train10/100.png', class: 'train10', split: 'train' },
  ]);
});

it('--out says whether its rows are averaged over flips, and refuses to hold one shard', async () => {
  const flipped = await fill(scratch(), { ...toy.options, flip: true });
  const flips = [reference, flipped].map(({ index }) => JSON.parse(readFileSync(index, 'utf8')).flip);
  expect(flips).toEqual([false, true]);
  await expect(fill(scratch(), { ...toy.options, shard: '1/2' })).rejects.toThrow('one shard only');
});

it('fills the cache for the pooled maps of InfoPatch', async () => {
  const asMap = {
    after: [node('Reshape', ['y', 'sides'], 'embedding')],
    initializers: [integers('sides', [-1, 4, 2, 2])],
    outputs: [{ name: 'embedding', shape: ['batch', 4, 2, 2] }],
  };
  const encoders = {
    map: { ...TOY_CONFIG.encoders.a, path: write(toy.path('map.onnx'), toyEncoder(1, asMap)) },
  };
  const options = toy.amended({ encoders, scorers: { patch: { type: 'infopatch', encoder: 'map' } } });
  const reporter = recorder();
  await embed({ ...options, encoder: 'map' });
  await compare({ ...options, baseline: 'patch', with: [], episodes: 5, reporter });
  expect(reporter.labels()).toEqual(['test episodes']);
});

it('resumes after a kill', async () => {
  const cacheDir = scratch();
  // Each step takes a second on this clock, so the cache has been written to when the kill comes.
  const script = `
    import { embed } from 'fewfold';
    let [now, steps] = [0, 0];
    Date.now = () => now;
    const advance = () => { now += 1000; if (++steps === 8) process.kill(process.pid, 'SIGKILL'); };
    const reporter = { warn() {}, progress: () => ({ advance, finish() {} }) };
    await embed({ ...${JSON.stringify({ ...toy.options, cacheDir })}, encoder: 'a', reporter });`;
  await expect(run('--input-type=module', '-e', script)).rejects.toMatchObject({ signal: 'SIGKILL' });
  const { computed, npy } = await fill(cacheDir);
  expect([computed > 0, computed < IMAGES - 150, npy]).toEqual([true, true, reference.npy]);
});

it('lets processes fill one cache at once, with shards and without', async () => {
  const cacheDir = scratch();
  const job = (...flags) =>
    run(BIN, 'embed', '--config', toy.options.config, '--cache-dir', cacheDir, '--json', ...flags);
  const shards = await Promise.all(['1/2', '2/2'].map((shard) => job('--encoder', 'a', '--shard', shard)));
  expect(shards.map(({ stdout }) => JSON.parse(stdout).encoders.a.computed)).toEqual([300, 300]);
  expect(await fill(cacheDir)).toMatchObject({ computed: 0, npy: reference.npy });
  await Promise.all([job(), job()]);
  expect((await cache({ cacheDir })).embeddings).toMatchObject({ encoders: 2, images: 2 * IMAGES });
});

it.each([
  ['cut short', (path) => truncateSync(path, 10)],
  [
    'changed in one byte',
    (path) =>
      write(
        path,
        readFileSync(path).map((byte, i, all) => byte ^ Number(i === all.length - 2)),
      ),
  ],
])('recomputes entries that were %s', async (_, damage) => {
  const options = { ...toy.options, cacheDir: scratch(), episodes: 20, fusion: 'mean' };
  const expected = await compare(options);
  for (const file of filesIn(options.cacheDir)) damage(file);
  expect(await compare(options)).toEqual(expected);
  expect((await fill(options.cacheDir)).npy).toBe(reference.npy);
});

it('goes on without a cache that cannot be written, unless filling it is the job', async () => {
  const options = { ...toy.options, episodes: 20, fusion: 'mean' };
  const cacheDir = toy.path('a.onnx/cache');
  const { runs, warnings } = await compare({ ...options, cacheDir });
  expect([runs, warnings]).toEqual([
    (await compare(options)).runs,
    [expect.stringContaining('cannot be written')],
  ]);
  await expect(embed({ ...options, cacheDir })).rejects.toThrow('cannot be written');
});

it('cache clear removes only what fewfold put there', async () => {
  const cacheDir = scratch();
  const own = [
    write(join(cacheDir, 'fitted-v1/notes.txt'), 'mine'),
    write(join(cacheDir, 'thesis.tex'), 'mine'),
  ];
  await fill(cacheDir);
  expect(toy.run('cache', 'clear', '--cache-dir', cacheDir).stdout).toContain(
    '600 embeddings from 1 encoder',
  );
  expect(filesIn(cacheDir).sort()).toEqual(own);
});

describe('an hf: path', () => {
  const hubOptions = (path) =>
    toy.amended({ encoders: { a: { ...TOY_CONFIG.encoders.a, path, revision: 'abc123' } } });

  it('is downloaded once at its revision, and works offline afterwards', async () => {
    const model = readFileSync(toy.path('a.onnx'));
    const hub = createServer(({ url }, response) => {
      if (url === '/owner/repo/resolve/abc123/onnx/a.onnx')
        response.writeHead(200, { 'content-length': model.length }).end(model);
      else response.writeHead(404).end();
    }).listen(0, '127.0.0.1');
    await once(hub, 'listening');
    onTestFinished(() => vi.unstubAllEnvs());
    vi.stubEnv('HF_HOME', scratch());
    vi.stubEnv('NO_PROXY', '127.0.0.1');
    vi.stubEnv('HF_ENDPOINT', `http://127.0.0.1:${hub.address().port}`);
    const [cacheDir, options] = [scratch(), hubOptions('hf:owner/repo/onnx/a.onnx')];
    await expect(fill(cacheDir, hubOptions('hf:owner/repo/b.onnx'))).rejects.toThrow(
      /cannot download hf:owner\/repo\/b.onnx at abc123.*404/,
    );
    expect((await fill(cacheDir, options)).npy).toBe(reference.npy);
    hub.close().closeAllConnections();
    await cache({ cacheDir, clear: true });
    expect(await fill(cacheDir, options)).toMatchObject({ computed: IMAGES, npy: reference.npy });
  });

  it.each(['hf:owner/a.onnx', 'hf:owner/repo/../../a.onnx'])('%s is refused', async (path) => {
    await expect(fill(scratch(), hubOptions(path))).rejects.toThrow(
      'not of the form hf:OWNER/REPO/FILE.onnx',
    );
  });
});
