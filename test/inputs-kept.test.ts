import { linkSync, readFileSync, symlinkSync } from 'node:fs';
import { audit, bundle, compare, embed, evaluate, explain } from 'fewfold';
import { describe, expect, it } from 'vitest';
import { petProject, photo } from './support/pets.js';
import { write, writeClasses } from './support/toy.js';

const { toy, support, images } = await petProject();
const episodes = { ...toy.options, baseline: 'protonet', with: [], episodes: 2 };
const pets = { ...toy.options, support, scorer: 'whitened:a' };

const COMMANDS = {
  'audit --report': (report) => audit({ ...toy.options, support, report }),
  'evaluate --report': (report) => evaluate({ ...pets, report }),
  'bundle --out': (out) => bundle({ ...pets, out }),
  'compare --report': (report) => compare({ ...episodes, report }),
  'compare --markdown': (markdown) => compare({ ...episodes, markdown }),
  'compare --per-query': (perQuery) => compare({ ...episodes, perQuery }),
  'compare --save-episodes': (saveEpisodes) => compare({ ...episodes, saveEpisodes }),
  'embed --out': (out) => embed({ ...toy.options, encoder: 'a', out }),
};

async function expectKept(path, command) {
  const before = readFileSync(path);
  await expect(command(path)).rejects.toThrow('would overwrite');
  expect(readFileSync(path).equals(before)).toBe(true);
}

// The dataset reaches this photo through a link, and this one has no ending.
const linked = write(toy.path('pool/1.png'), await photo('train10'));
symlinkSync(linked, toy.path('data/train/train10/linked.png'));
const bare = write(toy.path('pets/cat/scan'), await photo('cat', 60));
linkSync(toy.path('pets/dog/100.png'), toy.path('second-name.png'));

describe.each(Object.entries(COMMANDS))('%s', (_, command) => {
  it.each([
    ['a support photo', toy.path('pets/cat/100.png')],
    ['a photo with no ending', bare],
    ["a photo's second name", toy.path('second-name.png')],
    ['an image of the dataset', toy.path('data/test/test10/100.png')],
    ['an image that the dataset links to', linked],
    ['a photo that is text', write(toy.path('pets/owl/plain.pgm'), 'P2 1 1 255 7\n')],
    ["a model's external weights", write(toy.path('a.onnx.data'), new Uint8Array(64))],
    ['a module', write(toy.path('plugin.mjs'), 'export default {};')],
  ])('does not replace %s', (_, path) => expectKept(path, command));

  it('replaces its own earlier result, also inside an input folder', async () => {
    for (const path of [toy.path(`result of ${_}`), toy.path('data', `.result of ${_}`)]) {
      await command(path);
      await expect(command(path)).resolves.toMatchObject({ version: 1 });
    }
  });
});

it("no result replaces a dataset's table of labels, though an earlier table of ours is replaced", async () => {
  await writeClasses(toy.path('tabled/images'), { cat: 2, owl: 2 });
  const rows = ['cat', 'owl'].flatMap((name) => [0, 1].map((i) => `images/${name}/10${i}.png,${name}\n`));
  const table = write(toy.path('tabled/labels.csv'), `file,label\n${rows.join('')}`);
  const options = { ...episodes, data: toy.path('tabled') };
  await expectKept(table, (perQuery) => compare({ ...options, perQuery }));
  await expectKept(table, (report) => audit({ ...toy.options, support: options.data, report }));
  const own = { perQuery: toy.path('data/.answers.csv'), saveEpisodes: toy.path('data/.episodes.json') };
  expect(await compare({ ...episodes, ...own })).toEqual(await compare({ ...episodes, ...own }));
});

it('explain replaces its own picture, and no image of the dataset', async () => {
  const command = (out) => explain({ ...toy.options, images: images.slice(0, 2), scorer: 'protonet', out });
  for (const path of [toy.path('data/train/train10/100.png'), linked, images[0]])
    await expectKept(path, command);
  expect(await command(toy.path('figure.png'))).toEqual(await command(toy.path('figure.png')));
});

it('explain keeps the image that a box is cut from', async () => {
  const pair = [`${images[0]}#0,0,4,4`, images[1]];
  await expectKept(images[0], (out) => explain({ ...toy.options, images: pair, scorer: 'protonet', out }));
});

it('a configuration in UTF-16 is not taken for an image', async () => {
  const config = write(
    toy.path('wide.json'),
    Buffer.from(`\ufeff${readFileSync(toy.options.config)}`, 'utf16le'),
  );
  await compare({ ...episodes, config, with: 'centroid:b', saveAs: 'both' });
  expect(readFileSync(config, 'utf8')).toContain('"both"');
});

it("a target's table of labels is an input, and an earlier table of answers beside it is not", async () => {
  const options = { ...episodes, way: 2, query: 1, target: { pets: toy.path('tabled') } };
  await expectKept(toy.path('tabled/labels.csv'), (perQuery) => compare({ ...options, perQuery }));
  const perQuery = toy.path('tabled/.answers.csv');
  expect(await compare({ ...options, perQuery })).toEqual(await compare({ ...options, perQuery }));
});
