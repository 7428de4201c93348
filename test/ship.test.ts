import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { bundle, evaluate, init, loadBundle, predict } from 'fewfold';
import { describe, expect, it, onTestFinished } from 'vitest';
import { scratch } from './support/scratch.js';
import { ROOT } from './support/shared.js';
import { fewfold, recorder, toyImage, toyProject, write, writeClasses } from './support/toy.js';

const toy = await toyProject();
const NOISE = 10;
const support = await writeClasses(toy.path('pets'), { cat: 6, dog: 3, owl: 4 }, NOISE);
const photo = (name, index = 50) => toyImage(name, index, NOISE);
const images = [];
for (const name of ['cat', 'dog', 'owl', 'yak'])
  images.push(write(toy.path('new', `${name}.png`), await photo(name)));
const both = { type: 'ensemble', members: ['protonet', 'simforest'] };
const withVal = { ...toy.amended({ scorers: { both } }), support, images };
const alone = { ...toy.amended({ data: undefined }), support, images };
const labels = ({ predictions }) => predictions.map(({ label }) => label);

describe('predict', () => {
  it.each(['protonet', 'simforest', 'both', 'linear:b'])(
    'names images with %s and unequal shots, calibrated on val',
    async (scorer) => {
      const result = await predict({ ...withVal, scorer });
      expect([...labels(result).slice(0, 3), result.calibration.source]).toEqual([
        'cat',
        'dog',
        'owl',
        'val',
      ]);
      for (const { probabilities } of result.predictions)
        expect(Object.values(probabilities).reduce((a, b) => a + b)).toBeCloseTo(1, 5);
    },
  );

  it('answers "none of these" from a threshold fitted on the support set, or from a given one', async () => {
    const fitted = await predict({ ...alone, scorer: 'centroid:a', reject: true });
    expect([...labels(fitted), fitted.calibration.source]).toEqual(['cat', 'dog', 'owl', null, 'support']);
    const given = await predict({ ...withVal, scorer: 'protonet', reject: 0.6 });
    expect(given.predictions.map(({ label }) => label === null)).toEqual(
      given.predictions.map(({ probabilities }) => Math.max(...Object.values(probabilities)) < 0.6),
    );
    expect(labels(await predict({ ...withVal, scorer: 'protonet', reject: 1 }))).toEqual([
      null,
      null,
      null,
      null,
    ]);
  });

  it('says that it is uncalibrated with one image per class and no val', async () => {
    const options = {
      ...alone,
      scorer: 'centroid:a',
      support: await writeClasses(scratch(), { cat: 1, dog: 1 }, NOISE),
    };
    expect(await predict(options)).toMatchObject({
      calibration: { source: 'none' },
      warnings: [expect.stringContaining('uncalibrated')],
    });
    await expect(predict({ ...options, reject: true })).rejects.toThrow('--reject 0.6');
  });

  it('says when a scorer needs training data', async () => {
    await expect(predict({ ...alone, scorer: 'simforest' })).rejects.toThrow(/^scorer "simforest".*train/);
  });

  it('reports a damaged image and goes on with the rest', async () => {
    const damaged = write(toy.path('cut.png'), readFileSync(images[0]).subarray(0, 80));
    const result = await predict({ ...alone, scorer: 'protonet', images: [images[0], damaged, images[1]] });
    expect([labels(result), result.errors]).toEqual([
      ['cat', 'dog'],
      [{ file: damaged, message: expect.stringContaining('cut.png') }],
    ]);
    await expect(predict({ ...alone, scorer: 'protonet', images: [damaged] })).rejects.toThrow('cut.png');
  });

  it('keeps odd names text in the terminal and in a spreadsheet', async () => {
    const folder = await writeClasses(scratch(), { '=SUM(1)': 2, '<b>\x1b[31m': 2, ['__proto__']: 2 }, NOISE);
    write(toy.path('=cmd,\x07.png'), await photo('=SUM(1)'));
    const run = (...flags) =>
      toy.run(
        'predict',
        '--config',
        alone.config,
        '--scorer',
        'protonet',
        '--support',
        folder,
        '--reject',
        '=cmd,\x07.png',
        ...flags,
      ).stdout;
    expect(run().replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
    const [header, row] = parse(run('--csv'));
    expect([header, row.slice(0, 2)]).toEqual([
      ['file', 'label', '<b>\x1b[31m', "'=SUM(1)", '__proto__'],
      ["'=cmd,\x07.png", "'=SUM(1)"],
    ]);
  });
});

it('evaluate holds out every image once, and names the confusions', async () => {
  const folder = await writeClasses(scratch(), { cat: 9, dog: 10, owl: 1 }, NOISE);
  write(join(folder, 'cat/really-a-dog.png'), await photo('dog'));
  const { scorers, skipped, warnings } = await evaluate({ ...alone, support: folder });
  expect(scorers.protonet).toMatchObject({
    accuracy: 0.95,
    interval: [expect.closeTo(0.764, 3), expect.closeTo(0.991, 3)],
    recall: { cat: 0.9, dog: 1, owl: null },
    confusions: [{ actual: 'cat', predicted: 'dog', count: 1, files: ['cat/really-a-dog.png'] }],
  });
  expect([skipped.map(({ name }) => name), warnings]).toEqual([
    ['simforest'],
    [expect.stringContaining('owl')],
  ]);
});

describe('init', () => {
  it('writes a pinned encoder from the hub, and nothing beside the photos', async () => {
    const config = join(scratch(), 'adapters.json');
    await init({ support, config });
    const { encoders, scorers, data } = JSON.parse(readFileSync(config, 'utf8'));
    expect(encoders['dinov2-small']).toMatchObject({
      path: expect.stringMatching(/^hf:/),
      revision: expect.stringMatching(/^[0-9a-f]{40}$/),
      pool: 'cls',
    });
    expect([Object.keys(scorers), data, readdirSync(support)]).toEqual([
      ['centroid', 'linear'],
      undefined,
      ['cat', 'dog', 'owl'],
    ]);
  });

  it('leads from a folder of photos to a bundle', async () => {
    const cwd = scratch();
    fewfold(cwd, 'init', support, '--encoder', toy.path('a.onnx'), '--preprocess', '{"mean": [0.5]}');
    expect(fewfold(cwd, 'evaluate', '--support', support).stdout).toMatch(
      /^linear +100\.0 +77\.2 to 100\.0$/m,
    );
    fewfold(cwd, 'bundle', '--scorer', 'linear', '--support', support, '--out', 'pets.fewfold');
    expect((await (await loadBundle(join(cwd, 'pets.fewfold'))).classify(await photo('owl'))).label).toBe(
      'owl',
    );
  });
});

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
    await expect(loadBundle(Buffer.from(bytes).fill(2, 8, 9))).rejects.toThrow(/newer format 2.*Upgrade/);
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

  it('lets the event loop turn while it classifies', async () => {
    const [classifier, image, order] = [await loadBundle(bytes), await photo('cat'), []];
    const classified = classifier.classify(image).then(() => order.push('classified'));
    await new Promise(setImmediate).then(() => order.push('turned'));
    await classified;
    expect(order).toEqual(['turned', 'classified']);
  });

  it('records a plug-in by name, and never imports it', async () => {
    const [marker, knn] = [toy.path('imported'), join(ROOT, 'examples/knn/knn.js')];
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
    const server = spawn(process.execPath, [join(ROOT, 'examples/server/server.js'), out, '0']);
    onTestFinished(() => server.kill());
    const { port } = JSON.parse((await once(server.stdout, 'data'))[0]);
    const post = (body) => fetch(`http://127.0.0.1:${port}`, { method: 'POST', body });
    expect((await post('no image')).status).toBe(400);
    expect((await (await post(await photo('dog'))).json()).label).toBe('dog');
  });
});
