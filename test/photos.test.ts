// Figures that must hold on new photos: held-out sets, honest folds, `auto`, `--keep` and `audit`.
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createRandom } from '@fewfold/core';
import { buildModel } from '@fewfold/onnx';
import { audit, bundle, evaluate, matrix, predict, UnsupportedTaskError } from 'fewfold';
import { describe, expect, it } from 'vitest';
import { readBundle } from '../packages/app/dist/bundle/bundle-file.js';
import { scratch } from './support/scratch.js';
import { fewfold, node, PIXELS, pluginOf, toyImage, write, writeClasses } from './support/toy.js';

const folder = scratch();
const path = (...parts) => join(folder, ...parts);
/** Its embedding is the pixels themselves. In the toy encoder's 16 features, independent images are often close. */
const encoderOf = (name) => {
  const inputs = [{ name: 'images', shape: ['batch', 3, 8, 8] }];
  const outputs = [{ name: 'embedding', shape: ['batch', PIXELS] }];
  write(path(name), buildModel({ inputs, outputs, nodes: [node('Flatten', ['images'], 'embedding')] }));
  return { path: name, preprocess: { mean: [0.5] } };
};
const encoders = { a: encoderOf('a.onnx') };
const configured = (name, more) => ({
  config: write(path(name), { version: 1, encoders, ...more }),
  cacheDir: path('cache'),
  threads: 1,
});
const options = configured('adapters.json');

/** `images` lists [class that it is filed under, pattern that it shows, index]. */
async function filed(root, images, noise = 15) {
  for (const [label, pattern, index] of images)
    write(join(root, label, `${pattern}-${index}.png`), await toyImage(pattern, index, noise));
  return root;
}
const each = (names, from, to) =>
  names.flatMap((name) => Array.from({ length: to - from }, (_, i) => [name, name, from + i]));
const NAMES = ['ant', 'bee', 'cat', 'dog', 'eel'];
const support = await filed(path('set/train'), each(NAMES, 0, 12));
const test = await filed(path('set/test'), each(NAMES, 20, 50));
const strangers = await filed(path('strangers'), each(['yak', 'zebu', 'wren'], 0, 10));

describe('evaluate', () => {
  it('gives one held-out figure from --test, from splits and from a bundle, and it is what predict does', async () => {
    const { out } = await bundle({ ...options, support, keep: 0.9, out: path('kept.fewfold') });
    const results = [
      await evaluate({ ...options, support, test, strangers }),
      await evaluate({ ...options, support: path('set'), strangers }),
      await evaluate({ bundle: out, test, strangers }),
    ];
    const [{ chosen, ...figures }] = Object.values(results[0].scorers);
    for (const { folds, test, scorers, warnings } of results) {
      expect([folds, test.ant, warnings]).toEqual([0, 30, []]);
      expect(Object.values(scorers)[0]).toMatchObject(figures);
    }
    const { kept, rejected } = figures.keep.find(({ keep }) => keep === 0.9);
    expect([kept > 0.8 && kept < 1, rejected > 0.5]).toEqual([true, true]);
    const ways = [
      { ...options, support, keep: 0.9 },
      { bundle: out, reject: true },
      { bundle: out, keep: 0.9 },
    ];
    for (const way of ways) {
      const { predictions, scorer } = await predict({ ...way, images: [test] });
      expect([[scorer], predictions.filter(({ label }) => label).length / 150]).toEqual([chosen, kept]);
    }
    expect((await predict({ bundle: out, images: [strangers] })).warnings).toEqual([
      expect.stringContaining('Add --reject'),
    ]);
  });

  it('matches classes as people spell them, counts others as strangers, and warns of near-copies', async () => {
    const odd = await filed(scratch(), [
      ['Ant', 'ant', 60],
      ['bee', 'bee', 60],
      ['yak', 'yak', 1],
    ]);
    write(join(odd, 'bee/again.png'), await toyImage('bee', 3, 16));
    expect(await evaluate({ ...options, support, test: odd, folds: 3 })).toMatchObject({
      test: { ant: 1, bee: 2, cat: 0 },
      strangers: 1,
      nearCopies: [{ file: 'bee/again.png', support: 'bee/bee-3.png' }],
      scorers: { auto: { accuracy: 1, recall: { cat: null } } },
      warnings: ['strangers: yak', '--folds has no effect', 'near-copies'].map((text) =>
        expect.stringContaining(text),
      ),
    });
  });

  it('points from --data to --test', async () => {
    const { folds, warnings } = await evaluate({ ...options, support, data: test, scorer: 'centroid:a' });
    expect([folds, warnings]).toEqual([5, [expect.stringContaining('give it as --test')]]);
  });

  it('is not fooled by bursts: scenes that say nothing of their class give chance', async () => {
    const scenes = ['x', 'y', 'z'].flatMap((label) =>
      Array.from({ length: 24 }, (_, i) => [label, `${label} scene ${i >> 2}`, i]),
    );
    const nearest = async (context) => {
      const encoder = await context.encoder('a');
      const adapt = async ({ images, labels, way }) => {
        const shots = await encoder.borrow(images);
        const gap = (a, b) => Math.hypot(...a.map((value, i) => value - b[i]));
        const best = (query, c) =>
          -Math.min(...shots.filter((_, i) => labels[i] === c).map((shot) => gap(shot, query)));
        return {
          score: (queries) =>
            encoder.borrow(queries).then((rows) => matrix(rows.length, way, (q, c) => best(rows[q], c))),
        };
      };
      return { scoreKind: 'logits', adapt };
    };
    const equal = async (context) => ({ ...(await nearest(context)), traits: { equalShots: true } });
    const { groups, scorers, warnings } = await evaluate({
      ...configured('nearest.json', { scorers: { nearest: { type: 'nearest' }, equal: { type: 'equal' } } }),
      plugins: [pluginOf({ nearest, equal })],
      // One burst is short, so that folds of groups have unequal shots.
      support: await filed(scratch(), [...scenes.slice(1), ['x', 'x scene 1', 99]], 4),
      scorer: 'nearest,equal',
    });
    expect(groups).toBe(18);
    expect(scorers.equal.accuracy).toBeGreaterThan(0.9);
    expect(scorers.nearest.accuracy).toBeLessThan(0.6);
    expect(warnings).toEqual([expect.stringMatching(/^"equal".*inflate/)]);
  });

  it.each([
    [{ support, test: strangers }, "none of the support's classes"],
    [{ test }, '--support'],
    [{ bundle: 'b' }, '--test'],
    [{ support, keep: 90 }, 'between 0 and 1'],
    [{ support, maxPerClass: 1 }, 'every class has one image'],
    [{ support, report: options.config }, 'would overwrite'],
  ])('refuses %j', (given, message) => expect(evaluate({ ...options, ...given })).rejects.toThrow(message));
});

describe('auto', () => {
  it('is at chance on labels drawn at random, and so is whatever learns from the support set', async () => {
    const random = createRandom(0, 'labels');
    const shuffled = each(NAMES, 0, 32).map(([, pattern, index]) => [`${random.int(4)}`, pattern, index]);
    // Perfect on any image that it was ever told the class of, so `auto` would seize on a leak.
    const memory = async (context) => {
      const train = await context.split('train');
      if (!train) throw new UnsupportedTaskError('it needs a "train" split.');
      const score = async (queries) =>
        matrix(queries.length, 4, (q, c) => Number(train[c].images.includes(queries[q])));
      return { scoreKind: 'logits', adapt: async () => ({ score }) };
    };
    const scorers = {
      memory: { type: 'memory' },
      simforest: { type: 'simforest', encoder: 'a', trees: 20, pairs: 2000 },
    };
    const result = await evaluate({
      ...configured('memory.json', { scorers }),
      plugins: [pluginOf({ memory })],
      support: await filed(scratch(), shuffled),
      folds: 2,
    });
    expect(Object.keys(result.scorers)).toEqual(['auto', 'memory', 'simforest']);
    for (const { interval } of Object.values(result.scorers)) expect(interval[0]).toBeLessThan(0.25);
  });

  it('finds the better encoder, and bundles nothing of the other', async () => {
    const blurred = { ...encoders.a, preprocess: { mean: [0.5], preCrop: 1, resize: [8, 8] } };
    const two = configured('two.json', { encoders: { blurred, sharp: encoderOf('b.onnx') } });
    const { scorer, out } = await bundle({ ...two, support, out: path('two.fewfold') });
    const contents = await readBundle(out);
    expect([
      scorer,
      Object.keys(contents.encoders),
      contents.models.map((model) => model.path),
      contents.fitted.map(([label]) => label),
    ]).toEqual(['self:sharp', ['sharp'], ['b.onnx'], ['self:sharp/self/1']]);
  });

  it('leaves a named scorer alone with a broken encoder that it does not use', async () => {
    const broken = configured('broken.json', { encoders: { gone: { path: 'gone.onnx' }, ...encoders } });
    const made = await bundle({ ...broken, support, scorer: 'centroid:a', out: path('named.fewfold') });
    expect([made.calibration.source, made.warnings]).toEqual(['support', []]);
  });

  it('ships the forest that was learnt from the whole support set', async () => {
    const own = {
      ...configured('forest.json', {
        scorers: { forest: { type: 'simforest', encoder: 'a', trees: 5, pairs: 200 } },
      }),
      support,
    };
    const { out } = await bundle({ ...own, out: path('forest.fewfold') });
    const images = [join(test, 'cat')];
    expect((await predict({ bundle: out, images })).predictions).toEqual(
      (await predict({ ...own, images })).predictions,
    );
  });

  it.each([
    [{ ant: 1, bee: 1, cat: 1 }, 'none'],
    [{ ant: 5, bee: 5 }, 'support'],
    [{ ant: 1, bee: 500 }, 'support'],
  ])('answers from %j', async (sizes, source) => {
    const own = { ...options, support: await writeClasses(scratch(), sizes, 10) };
    const images = [join(test, 'ant/ant-20.png'), join(test, 'bee/bee-20.png')];
    const { predictions, calibration } = await predict({ ...own, images });
    expect([predictions.map(({ label }) => label), calibration.source]).toEqual([['ant', 'bee'], source]);
    await expect(predict({ ...own, images, keep: 0.999 })).rejects.toThrow(
      'needs the scores of 999 held-out',
    );
  });
});

describe('audit', async () => {
  const messy = scratch();
  cpSync(support, messy, { recursive: true });
  await filed(messy, [
    ['ant', 'bee', 70],
    ['<b>odd', 'fox', 1],
    ['<b>odd', 'fox', 2],
    ['<b>odd', 'fox', 3],
    ['cat', 'yak', 1],
  ]);
  write(join(messy, 'eel/copy.png'), await toyImage('dog', 0, 16));

  it('finds a wrong label, a copy across classes and an outlier, and changes nothing', async () => {
    const listing = () => readdirSync(messy, { recursive: true }).sort();
    const before = listing();
    const { labels, duplicates, outliers } = await audit({ ...options, support: messy });
    expect(labels.slice(0, 2).sort((a, b) => a.label.localeCompare(b.label))).toMatchObject([
      { file: 'ant/bee-70.png', label: 'ant', suggested: 'bee' },
      { file: 'eel/copy.png', label: 'eel', suggested: 'dog' },
    ]);
    expect(duplicates).toEqual([{ files: ['dog/dog-0.png', 'eel/copy.png'], classes: ['dog', 'eel'] }]);
    expect([outliers[0].file, listing()]).toEqual(['cat/yak-1.png', before]);
  });

  it.each(['audit', 'evaluate'])('%s --report shows the photos, and keeps names text', (command) => {
    const { status, stdout, stderr } = fewfold(
      folder,
      command,
      '--support',
      messy,
      '--report',
      'page.html',
      ...(command === 'audit' ? [] : ['--scorer', 'whitened:a']),
    );
    expect([status, stdout], stderr).toEqual([0, expect.stringContaining('Wrote page.html')]);
    const page = readFileSync(path('page.html'), 'utf8');
    for (const part of [
      'title="ant/bee-70.png"',
      'data:image/webp',
      'Photos per class',
      'Classes that need more',
      '&#60;b&#62;odd',
    ])
      expect(page).toContain(part);
    expect(page).not.toMatch(/<b>odd|<script|NaN|undefined/);
  });
});
