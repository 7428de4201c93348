import { symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { describe, expect, it } from 'vitest';
import { SHARED, shared } from '../../../test/support/shared.js';
import { fixtureBytes } from '../../vision/src/decode/testing.js';
import { openDataset } from './dataset.js';
import { sourceOf } from './images/image-ref.js';
import { listImages } from './list-images.js';
import { open, writeFolder, writeZip } from './testing.js';

describe.each([writeFolder, writeZip])('%o', (write) => {
  it('keeps odd names as they are, in code-point order', async () => {
    const names = ['<b>&"', '=1+1', '__proto__', 'a\nb\u001b[2J', '\uff21', '\u{1f98a}'];
    const files = Object.fromEntries(names.toReversed().map((name) => [`${name}/${name}.png`, 'x']));
    const { dataset } = await open(write(files));
    expect(dataset.unsplit?.map(({ name }) => name)).toEqual(names);
    for (const name of names)
      expect(sourceOf(dataset.image(`${name}/${name}.png`)).name).toBe(`${name}/${name}.png`);
  });

  it('knows an image with no ending, or a strange one, by its content', async () => {
    const png = fixtureBytes('1-bit.png');
    const { dataset } = await open(
      write({ 'a/scan': png, 'a/scan.001': png, 'a/LICENSE': 'MIT', 'a/._x.png': png }),
    );
    expect(dataset.unsplit?.[0].images.map((ref) => sourceOf(ref).name)).toEqual(['a/scan', 'a/scan.001']);
  });
});

it('follows symbolic links, but not round a loop, out to a parent or across to another class', async () => {
  const root = writeFolder({ 'set/a/1.png': 'a', 'set/b/1.png': 'b', 'store/1.png': 'c' });
  const links = {
    'a/loop': '..',
    'a/up': '../..',
    'a/self': 'self',
    'a/b': '../b',
    'b/a': '../a',
    c: '../store',
  };
  for (const [path, target] of Object.entries({
    ...links,
    'b/2.png': '../../store/1.png',
    'b/3.png': 'gone',
  })) {
    symlinkSync(target, join(root, 'set', path));
  }
  const { contents, warnings } = await open(join(root, 'set'));
  expect(contents).toEqual({ unsplit: ['a: a', 'b: b c', 'c: c'] });
  expect(warnings).toEqual([expect.stringContaining('3.png: it is a symbolic link to nothing')]);
});

it('warns of what it leaves out, and of classes that splits share', async () => {
  const files = { 'train/a/1.png': '', 'test/a/2.png': '', 'test/loose.png': '', 'extra/b/1.png': '' };
  expect((await open(writeFolder(files))).warnings).toEqual([
    expect.stringContaining('no split of classes: extra'),
    expect.stringContaining('in no class folder: loose.png'),
    expect.stringMatching(/the train and test splits share classes.*: a\./),
  ]);
});

it('keeps an image once in its class, and warns when it is listed again', async () => {
  const files = {
    '1.png': 'x',
    'train.csv': 'file,class\n1.png,a\n1.png,a',
    'test.csv': 'file,class\n1.png,b',
  };
  const { dataset, contents, warnings } = await open(writeFolder(files));
  expect(contents).toEqual({ train: ['a: x'], test: ['b: x'] });
  expect(dataset.train?.[0].images[0]).toBe(dataset.test?.[0].images[0]);
  expect(warnings).toEqual([expect.stringContaining('more than once')]);
});

it('maxPerClass keeps the first images, and hides none from an episode file', async () => {
  const { dataset, contents } = await open(writeZip({ 'a/3.png': '3', 'a/2.png': '2', 'a/1.png': '1' }), 2);
  expect(contents).toEqual({ unsplit: ['a: 1 2'] });
  expect(sourceOf(dataset.image('a/3.png')).name).toBe('a/3.png');
});

it('finds an image by any spelling of its path that fits no other', async () => {
  const { dataset } = await open(writeZip({ 'set/test/é/1.png': '', 'set/val/b/1.png': '' }));
  for (const path of ['test\\e\u0301\\1.png', './test//é/1.png', 'set/test/é/1.png', 'é/1.png']) {
    expect(dataset.image(path)).toBe(dataset.test?.[0].images[0]);
  }
  expect(() => dataset.image('1.png')).toThrow('could be any of');
  expect(() => dataset.image('val/é/1.png')).toThrow(
    'has no image "val/é/1.png". Its paths look like "test/é/1.png"',
  );
});

it('says what is wrong with a path that is no dataset', async () => {
  const root = writeFolder({ 'set.tar.gz': 'x', 'val/a/1.png': '', 'test/b/1.png': '' });
  await expect(open(join(root, 'gone'))).rejects.toThrow('there is no such file or folder');
  await expect(open(join(root, 'set.tar.gz'))).rejects.toThrow('unpack other archives first');
  await expect(open({ train: root })).rejects.toThrow('has no train split, only test and val');
});

it('does not take the train split for an empty test split', async () => {
  const header = 'filename,label\n';
  const root = writeFolder({ 'images/1.png': '', 'train.csv': `${header}1.png,a\n`, 'test.csv': header });
  for (const data of [
    { train: root, test: root },
    { train: join(root, 'train.csv'), test: root },
    { test: root },
  ])
    await expect(open(data)).rejects.toThrow('has no test split, only train');
});

it('listImages takes a named file whatever its ending, and the images below a folder in order', async () => {
  const root = relative(
    '.',
    writeFolder({ 'q/b.png': '', 'q/a/z.jpg': '', 'q/notes.txt': '', 'none/a.txt': '' }),
  );
  const refs = await listImages([join(root, 'q/notes.txt'), join(root, 'q')]);
  expect(refs.map((ref) => sourceOf(ref).name)).toEqual(
    ['q/notes.txt', 'q/a/z.jpg', 'q/b.png'].map((name) => join(root, name)),
  );
  await expect(listImages([join(root, 'none')])).rejects.toThrow('holds no images');
  await expect(listImages([join(root, 'gone')])).rejects.toThrow('no such file');
});

describe.skipIf(!SHARED)('the reference data', () => {
  it.each([
    ['cifar-fs.zip', [64, 16, 20], 28_000],
    ['omniglot.zip', [964, 236, 423], 32_460],
  ])('%s has its published classes', async (name, classes, images) => {
    const {
      train = [],
      val = [],
      test = [],
    } = await openDataset(shared('data', name), { warn: expect.unreachable });
    expect([train.length, val.length, test.length]).toEqual(classes);
    expect(new Set([...train, ...val, ...test].flatMap((one) => one.images.map(({ id }) => id))).size).toBe(
      images,
    );
  });
});
