import { spawn } from 'node:child_process';
import crypto from 'node:crypto';
import { once } from 'node:events';
import fs, { cpSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { bundle, loadBundle, predict } from 'fewfold';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { petProject, photo } from './support/pets.js';
import { scratch } from './support/scratch.js';
import { ROOT } from './support/shared.js';
import { fewfold, recorder, TOY_CONFIG, toyProject, write } from './support/toy.js';

const { toy, support, images, withVal } = await petProject();

describe('a bundle', async () => {
  const out = toy.path('pets.fewfold');
  await bundle({ ...withVal, scorer: 'both', out });
  const bytes = readFileSync(out);

  it('of a calibrated ensemble gives the same probabilities in a new process and folder, with the originals gone', async () => {
    const [own, elsewhere] = [await toyProject(), scratch()];
    cpSync(support, own.path('pets'), { recursive: true });
    const scorers = { both: { type: 'ensemble', members: ['protonet', 'simforest:flip', 'centroid:b'] } };
    const options = { ...own.amended({ scorers }), scorer: 'both', support: own.path('pets') };
    const expected = await predict({ ...options, images, reject: true });
    expect(await bundle({ ...options, out: join(elsewhere, 'b') })).toMatchObject({ fusion: 'calibrated' });
    rmSync(own.folder, { recursive: true });
    const found = JSON.parse(
      fewfold(elsewhere, 'predict', '--bundle', 'b', '--json', ...images, '--reject').stdout,
    );
    const close = ({ probabilities, ...rest }) => ({
      ...rest,
      probabilities: Object.fromEntries(
        Object.entries(probabilities).map(([name, p]) => [name, expect.closeTo(p, 5)]),
      ),
    });
    expect(found).toEqual({ ...expected, predictions: expected.predictions.map(close) });
    expect(readdirSync(elsewhere)).toEqual(['b']);
  });

  it('is refused when truncated, altered, newer, or something else', async () => {
    for (const length of [0, 5, 40, 500, bytes.length - 1])
      await expect(loadBundle(bytes.subarray(0, length))).rejects.toThrow('truncated');
    await expect(loadBundle(Buffer.from(bytes).fill(7, 3000, 3004))).rejects.toThrow('damaged');
    await expect(loadBundle(Buffer.from(bytes).fill(9, 8, 9))).rejects.toThrow(/newer format 9.*Upgrade/);
    await expect(loadBundle(images[0])).rejects.toThrow('not a fewfold bundle');
  });

  it('gains and loses classes without embedding the others again, and saves them', async () => {
    const reporter = recorder();
    const classifier = await loadBundle(bytes, { reporter });
    expect(reporter.work).toEqual([]);
    await Promise.all([
      classifier.addClass('yak', [await photo('yak', 1), await photo('yak', 2)]),
      classifier.removeClass('dog'),
    ]);
    expect(reporter.work.map(({ total }) => total)).toEqual([2, 2]);
    await expect(classifier.addClass('bad', [Buffer.from('no image')])).rejects.toThrow('cannot read image');
    await expect(classifier.addClass('cat', images)).rejects.toThrow('already');
    await classifier.save(toy.path('changed.fewfold'));
    const reopened = await loadBundle(toy.path('changed.fewfold'));
    expect([reopened.classes, (await reopened.classify(images[3])).label]).toEqual([
      ['cat', 'owl', 'yak'],
      'yak',
    ]);
  });

  it('classifies a list, as a scorer with batch statistics needs', async () => {
    const encoders = { a: { ...TOY_CONFIG.encoders.a, batchStatistics: true } };
    const options = {
      ...toy.amended({ encoders }),
      scorer: 'protonet',
      support,
      out: toy.path('batch.fewfold'),
    };
    expect((await bundle(options)).warnings).toEqual([expect.stringContaining('Give it many at once')]);
    const answers = await (await loadBundle(options.out)).classify(images.slice(0, 3));
    expect(answers.map(({ label }) => label)).toEqual(['cat', 'dog', 'owl']);
  });

  it("neither reads nor hashes a query on the caller's thread", async () => {
    const [classifier, upload] = [await loadBundle(bytes), await photo('dog')];
    const spies = [vi.spyOn(fs, 'openSync'), vi.spyOn(crypto, 'hash'), vi.spyOn(crypto, 'createHash')];
    syncBuiltinESMExports();
    onTestFinished(() => {
      vi.restoreAllMocks();
      syncBuiltinESMExports();
    });
    const answers = await classifier.classify([images[0], upload]);
    expect(answers.map(({ label }) => label)).toEqual(['cat', 'dog']);
    expect(spies.map(({ mock }) => mock.calls.length)).toEqual([0, 0, 0]);
  });

  it('answers one call when another at the same time has a bad image', async () => {
    const classifier = await loadBundle(bytes);
    const calls = [Buffer.from('no image'), images[0]].map((image) => classifier.classify(image));
    expect(await Promise.allSettled(calls)).toMatchObject([
      { status: 'rejected' },
      { value: { label: 'cat' } },
    ]);
  });

  it('records a plug-in by name, and never imports it', async () => {
    const [marker, knn] = [toy.path('imported'), join(ROOT, 'examples/knn/knn.mjs')];
    write(
      toy.path('noisy.mjs'),
      `import fs from 'node:fs'; fs.writeFileSync('${marker}', ''); export { default } from '${knn}';`,
    );
    const { config } = toy.amended({
      plugins: ['./noisy.mjs'],
      scorers: { knn: { type: 'knn', encoder: 'a' } },
    });
    toy.run('bundle', '--config', config, '--scorer', 'knn', '--support', support, '--out', 'knn.fewfold');
    rmSync(marker);
    expect(toy.run('predict', '--bundle', 'knn.fewfold', images[0])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('plug-in "knn"'),
    });
    expect(existsSync(marker)).toBe(false);
    expect(
      toy.run('predict', '--bundle', 'knn.fewfold', '--plugin', knn, images[0], '--csv').stdout,
    ).toContain(',cat,');
  });

  it('answers behind the example server', async () => {
    const server = spawn(process.execPath, [join(ROOT, 'examples/server/server.mjs'), out, '0']);
    onTestFinished(() => server.kill());
    const { port } = JSON.parse((await once(server.stdout, 'data'))[0]);
    const post = (body) => fetch(`http://127.0.0.1:${port}`, { method: 'POST', body });
    expect((await post('no image')).status).toBe(400);
    expect((await (await post(await photo('dog'))).json()).label).toBe('dog');
  });
});
