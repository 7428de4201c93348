import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { evaluate, init, loadBundle, predict } from 'fewfold';
import { describe, expect, it } from 'vitest';
import { NOISE, petProject, photo } from './support/pets.js';
import { scratch } from './support/scratch.js';
import { classes, fewfold, write, writeClasses } from './support/toy.js';

const { toy, support, images, withVal } = await petProject();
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

  it('fits a threshold for two classes only where a score needs no rival', async () => {
    const options = {
      ...alone,
      support: await writeClasses(scratch(), { cat: 6, dog: 6 }, NOISE),
      reject: true,
    };
    expect(labels(await predict({ ...options, scorer: 'centroid:a' }))).toEqual(['cat', 'dog', null, null]);
    await expect(predict({ ...options, scorer: 'linear:a' })).rejects.toThrow('no threshold');
  });

  it('calibrates alike with a cold and a warm cache, where val is too small for the scorer', async () => {
    const options = {
      ...toy.amended({ scorers: { baked: { type: 'matchingnet', encoder: 'a', way: 9 } } }),
      cacheDir: scratch(),
      scorer: 'baked',
      support: await writeClasses(scratch(), classes('pet', 9, 6)),
      images,
    };
    const cold = await predict(options);
    expect([cold.calibration.source, await predict(options)]).toEqual(['support', cold]);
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

  it("learns pairs from the support's own classes where there is no train, or says why it cannot", async () => {
    const options = { ...alone, scorer: 'simforest' };
    expect(labels(await predict(options)).slice(0, 3)).toEqual(['cat', 'dog', 'owl']);
    await expect(predict({ ...options, maxPerClass: 1 })).rejects.toThrow(
      /^scorer "simforest".*train.*more images/,
    );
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
  const { scorers, skipped, warnings } = await evaluate({ ...alone, images: undefined, support: folder });
  expect(scorers.protonet).toMatchObject({
    accuracy: 0.95,
    interval: [expect.closeTo(0.764, 3), expect.closeTo(0.991, 3)],
    recall: { cat: 0.9, dog: 1, owl: null },
    confusions: [{ actual: 'cat', predicted: 'dog', count: 1, files: ['cat/really-a-dog.png'] }],
  });
  expect([Object.keys(scorers), skipped, warnings]).toEqual([
    ['auto', 'protonet', 'simforest'],
    [],
    [expect.stringContaining('owl')],
  ]);
});

it('--max-per-class cuts the support set too', async () => {
  expect((await evaluate({ ...alone, maxPerClass: 4 })).classes).toEqual({ cat: 4, dog: 3, owl: 4 });
});

describe('init', () => {
  it('refuses to describe an encoder that was not named', async () => {
    const config = join(scratch(), 'adapters.json');
    await expect(init({ support, config, preset: 'imagenet' })).rejects.toThrow('--encoder');
  });

  it('writes a pinned encoder from the hub, and nothing beside the photos', async () => {
    const config = join(scratch(), 'adapters.json');
    await init({ support, config });
    const { encoders, scorers, data } = JSON.parse(readFileSync(config, 'utf8'));
    expect(encoders.backbone).toMatchObject({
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
    fewfold(cwd, 'init', support);
    fewfold(
      cwd,
      'init',
      support,
      '--encoder',
      toy.path('a.onnx'),
      '--preprocess',
      '{"mean": [0.5]}',
      '--force',
    );
    expect(readFileSync(join(cwd, 'adapters.json'), 'utf8')).not.toContain('hf:');
    expect(fewfold(cwd, 'evaluate', '--support', support).stdout).toMatch(
      /^linear +100\.0 +77\.2 to 100\.0 +100\.0$/m,
    );
    fewfold(cwd, 'bundle', '--scorer', 'linear', '--support', support, '--out', 'pets.fewfold');
    expect((await (await loadBundle(join(cwd, 'pets.fewfold'))).classify(await photo('owl'))).label).toBe(
      'owl',
    );
  });
});
