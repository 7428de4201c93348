import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { Worker } from 'node:worker_threads';
import { decodeModel, encodeModel } from '@fewfold/onnx';
import { bundle, evaluate, InputError, loadBundle, matrix, predict } from 'fewfold';
import sharp from 'sharp';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { readBundle, writeBundle } from '../packages/app/dist/bundle/bundle-file.js';
import { NOISE, petProject, photo } from './support/pets.js';
import { pluginOf, recorder, scorersOf, TOY_CONFIG, write, writeClasses } from './support/toy.js';

const { toy, support, images, withVal } = await petProject();
const { images: _, ...pets } = withVal;

let count = 0;
async function bundled(options) {
  const out = toy.path(`${count++}.fewfold`);
  await bundle({ support, ...options, out });
  return out;
}

const closeTo = ({ label, probabilities }) => ({
  label,
  probabilities: Object.fromEntries(
    Object.entries(probabilities).map(([name, p]) => [name, expect.closeTo(p, 5)]),
  ),
});

describe('what a bundle keeps of the photos', async () => {
  const folder = toy.path('private');
  for (const name of ['cat', 'dog']) {
    for (let i = 0; i < 3; i++) {
      const large = sharp(await photo(name, i)).resize(800, 600);
      const tagged = await large
        .withExif({ IFD0: { Copyright: 'secret-owner' } })
        .jpeg()
        .toBuffer();
      write(`${folder}/${name}/secret-name-${i}.jpg`, tagged);
    }
  }
  const pixels = pluginOf({
    nearest: async (context) => ({
      scoreKind: 'logits',
      adapt: async ({ images, labels, way }) => ({
        async score(queries) {
          const steps = { resize: 5, crop: 4, color: 'bgr', scale: 'min-max', invert: true, transpose: true };
          const [shots, asked] = [await context.pixels(images, steps), await context.pixels(queries, steps)];
          const gap = (query, shot) =>
            asked.data
              .subarray(48 * query, 48 * query + 48)
              .reduce((sum, x, i) => sum + (x - shots.data[48 * shot + i]) ** 2, 0);
          return matrix(queries.length, way, (query, label) => -gap(query, labels.indexOf(label)));
        },
      }),
    }),
  });
  const batchStatistics = { a: { ...TOY_CONFIG.encoders.a, batchStatistics: true } };

  it.each([
    ['embeddings', { ...toy.options, scorer: 'protonet:flip' }, 0],
    ['batch statistics', { ...toy.amended({ encoders: batchStatistics }), scorer: 'protonet' }, 1],
    ['pixels', { ...toy.amended({ scorers: scorersOf(pixels) }), scorer: 'nearest', plugins: [pixels] }, 1],
  ])('is no photo, name or tag, and answers as the photos do: %s', async (_name, options, rasters) => {
    const out = await bundled({ ...options, support: folder });
    const bytes = readFileSync(out);
    expect([bytes.includes('secret'), bytes.includes('JFIF'), bytes.includes('Exif')]).toEqual([
      false,
      false,
      false,
    ]);
    expect(bytes.length).toBeLessThan(20_000);
    expect((await readBundle(out)).support.pixels).toHaveLength(rasters);

    const expected = (await predict({ ...options, support: folder, images })).predictions.map(closeTo);
    const classifier = await loadBundle(out, { plugins: options.plugins });
    expect(await classifier.classify(images)).toEqual(expected);
    await classifier.addClass('yak', [await photo('yak')]);
    await classifier.save(out);
    const again = await loadBundle(out, { plugins: options.plugins });
    expect(await again.classify(images)).toEqual((await classifier.classify(images)).map(closeTo));
  });

  it("still serves when the cache's key has changed, as it does on another device", async () => {
    const out = await bundled({ ...pets, scorer: 'both' });
    const expected = await (await loadBundle(out)).classify(images);
    // The key holds the device beside the hash of the model's bytes, so other bytes change it in the same way.
    const contents = await readBundle(out);
    const models = contents.models.map((model) => ({
      ...model,
      graph: encodeModel({ ...decodeModel(model.graph), producerName: 'another' }),
    }));
    writeBundle(out, { ...contents, models });
    const reporter = recorder();
    const classifier = await loadBundle(out, { reporter });
    expect(reporter.work).toEqual([]);
    expect(await classifier.classify(images)).toEqual(expected);
  });

  it('still serves on another device', async () => {
    const out = await bundled({ ...pets, scorer: 'both' });
    const expected = await (await loadBundle(out)).classify(images);
    // Only the worker knows that this device is the CPU.
    const post = Worker.prototype.postMessage;
    const spy = vi.spyOn(Worker.prototype, 'postMessage').mockImplementation(function (message) {
      if (message.method === 'open') message.argument.device = 'cpu';
      post.call(this, message);
    });
    onTestFinished(() => spy.mockRestore());
    expect(await (await loadBundle(out, { device: 'cuda' })).classify(images)).toEqual(expected);
  });

  it('is enough to evaluate it, with a report', async () => {
    const test = await writeClasses(toy.path('held'), { cat: 8, dog: 8 }, NOISE);
    const [out, report] = [await bundled({ ...pets, scorer: 'protonet:flip' }), toy.path('held.html')];
    const { scorers, nearCopies } = await evaluate({ bundle: out, test, report });
    expect(scorers['protonet:flip'].accuracy).toBe(1);
    expect(nearCopies.map(({ file, support }) => [basename(file), support])).toContainEqual([
      '101.png',
      'cat #2',
    ]);
    expect(readFileSync(report, 'utf8')).toContain('cat');
  });
});

describe('a classifier', async () => {
  const out = await bundled({ ...pets, scorer: 'both' });

  it('takes examples for a class, as if they had been there from the start', async () => {
    const classifier = await loadBundle(await bundled({ ...pets, scorer: 'protonet' }));
    const more = await writeClasses(toy.path('more'), { cat: 6, dog: 5, owl: 4 }, NOISE);
    await classifier.addExamples('dog', [`${more}/dog/103.png`, readFileSync(`${more}/dog/104.png`)]);
    const whole = await loadBundle(await bundled({ ...pets, scorer: 'protonet', support: more }));
    const logOdds = async (each) => {
      const { dog, cat } = (await each.classify(images[3])).probabilities;
      return Math.log(dog / cat) / each.calibration.scale;
    };
    expect(await logOdds(classifier)).toBeCloseTo(await logOdds(whole), 3);
    await expect(classifier.addExamples('dgo', images)).rejects.toThrow(/class "dgo".*dog/);
    await expect(classifier.addExamples('dog', [])).rejects.toThrow('at least one image');
  });

  it.each(['centroid:a', 'simforest'])(
    'recalibrates to what a new bundle of %s would have',
    async (scorer) => {
      const sizes = { cat: 6, dog: 6, owl: 6 };
      const [first, all] = [toy.path(`first-${count}`), toy.path(`all-${count}`)];
      await writeClasses(first, sizes);
      await writeClasses(all, { ...sizes, yak: 6 });
      const encoders = { a: TOY_CONFIG.encoders[scorer === 'simforest' ? 'b' : 'a'] };
      const options = { ...toy.amended({ data: undefined, encoders }), scorer, keep: 0.8 };
      const classifier = await loadBundle(await bundled({ ...options, support: first }));
      await classifier.addClass(
        'yak',
        [0, 1, 2, 3, 4, 5].map((i) => `${all}/yak/${100 + i}.png`),
      );
      const before = classifier.calibration;
      await classifier.recalibrate();
      const fresh = await loadBundle(await bundled({ ...options, support: all }));
      expect(classifier.calibration).not.toEqual(before);
      expect(classifier.calibration).toEqual({
        source: 'support',
        scale: expect.closeTo(fresh.calibration.scale, 2),
        threshold: { on: 'score', keep: 0.8, value: expect.closeTo(fresh.calibration.threshold.value, 4) },
      });
      await classifier.recalibrate({ keep: 0.5 });
      await classifier.save(toy.path('recalibrated.fewfold'));
      const saved = await loadBundle(toy.path('recalibrated.fewfold'));
      expect(saved.calibration).toMatchObject({ threshold: { keep: 0.5 } });
      expect(await saved.classify(images)).toEqual(await classifier.classify(images));
    },
  );

  it('passes over no option, and no class that is spelt like another, in silence', async () => {
    const warnings = [];
    const classifier = await loadBundle(out, {
      reporter: { ...recorder(), warn: (message) => warnings.push(message) },
    });
    await classifier.classify(images[0], 0.9);
    await classifier.addClass('Cat ', images);
    expect(warnings).toEqual([
      expect.stringContaining('0.9 has no effect'),
      expect.stringContaining('beside "cat"'),
    ]);
    await expect(classifier.recalibrate(0.8)).rejects.toThrow('takes options');
    await expect(classifier.classifyEach(images, null)).rejects.toThrow('takes options');
  });

  it('keeps its calibration where nothing can be held out', async () => {
    const single = await writeClasses(toy.path('single'), { cat: 1, dog: 1 });
    const classifier = await loadBundle(await bundled({ ...pets, scorer: 'protonet', support: single }));
    await expect(classifier.recalibrate()).rejects.toThrow('held out');
    expect(classifier.calibration.source).toBe('val');
  });

  it.each([false, true])(
    'gives each image its answer or error (batch statistics: %s)',
    async (batchStatistics) => {
      const encoders = { a: { ...TOY_CONFIG.encoders.a, batchStatistics } };
      const classifier = await loadBundle(
        await bundled({ ...toy.amended({ encoders }), scorer: 'protonet' }),
      );
      expect(classifier.transductive).toBe(batchStatistics);
      const answers = await classifier.classifyEach([
        images[0],
        Buffer.from('text'),
        7,
        'gone.png',
        images[1],
      ]);
      expect(answers.map((each) => each.label ?? each.error instanceof InputError)).toEqual([
        'cat',
        true,
        true,
        true,
        'dog',
      ]);
      expect(answers[3].error.message).toContain('gone.png');
      await expect(classifier.classifyEach([], { reject: 2 })).rejects.toThrow('probability');
    },
  );

  it('loses only the image that kills a worker', async () => {
    const [classifier, poison] = [await loadBundle(out), await photo('dog', 9)];
    const post = Worker.prototype.postMessage;
    const spy = vi.spyOn(Worker.prototype, 'postMessage').mockImplementation(function (message) {
      if (!message.argument?.sources?.some(({ bytes }) => bytes === poison)) return post.call(this, message);
      queueMicrotask(() => this.emit('error', new Error('out of memory')) && this.unref());
    });
    onTestFinished(() => spy.mockRestore());
    const answers = await classifier.classifyEach([images[0], poison, images[2]]);
    expect(answers.map((each) => each.label ?? each.error.message)).toEqual([
      'cat',
      expect.stringContaining('out of memory'),
      'owl',
    ]);
  });

  it('finishes the calls under way when it is closed, frees its models, and refuses more', async () => {
    const classifier = await loadBundle(out);
    const spy = vi.spyOn(Worker.prototype, 'postMessage');
    onTestFinished(() => spy.mockRestore());
    const answer = classifier.classify(images[0]);
    await Promise.all([classifier.close(), classifier.close()]);
    expect((await answer).label).toBe('cat');
    expect(spy.mock.lastCall[0].method).toBe('release');
    await expect(classifier.classify(images[0])).rejects.toThrow('closed');
    await expect(classifier.addClass('yak', images)).rejects.toThrow('closed');
  });
});
