import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { sourceOf } from '../images/image-ref.js';
import { type Files, open, under, writeFolder, writeZip } from '../testing.js';

const ROWS = [
  ['3', 'snow owl'],
  ['1', 'élan'],
  ['2', 'snow owl'],
  ['4', 'élan'],
];
const CLASSES = ['snow owl: 2 3', 'élan: 1 4'];
const flat = Object.fromEntries(ROWS.map(([id]) => [`${id}.JPG`, id]));
const table = (header, rowOf) => [header, ...ROWS.map(([id, label], i) => rowOf(id, label, i))].join('\n');
const plain = table('filename,label', (id, label) => `${id}.JPG,${label}`);
const kaggle = table('id,breed', (id, label) => `${id},${label}`);
const oneHot = table(
  'filename, élan, snow owl',
  (id, label) => `${id}.JPG, ${+(label === 'élan')}, ${+(label !== 'élan')}.0`,
);
const jsonl = table('', (id, label) =>
  JSON.stringify({ File_Name: `${id}.JPG`, label: [label], size: { x: 1 } }),
);

const LAYOUTS: Record<string, Files> = {
  'Hugging Face CSV': { ...flat, 'metadata.csv': plain, 'notes.txt': 'See 1.JPG first.' },
  'Hugging Face JSON lines': { ...flat, 'metadata.jsonl': jsonl },
  'JSON records': { ...flat, 'list.json': `[${jsonl.trim().replaceAll('\n', ',')}]` },
  Roboflow: { ...flat, '_classes.csv': oneHot },
  'Roboflow with one split': under('train', { ...flat, '_classes.csv': oneHot }),
  'ids and any class column': { ...under('train', flat), 'labels.csv': kaggle },
  'ids in a doubled folder': {
    ...under('train/train', flat),
    'trainLabels.csv': kaggle,
    'sample_submission.csv': kaggle,
  },
  'a train.csv of ids': { ...under('train_images', flat), 'train.csv': kaggle },
  'a table in a folder of its own': { ...under('images', flat), 'annotations/all.csv': kaggle },
  'a saved index, a title and semicolons': {
    ...flat,
    'a.csv': table('Birds, 2024;;\n;;\n;Breed;Photo', (id, label, i) => `${i + 1};${label};${id}\n;;`),
  },
  "another machine's paths": {
    ...under('img', flat),
    'a.tsv': table('x\ty', (id, label) => `C:\\me\\IMG\\${id}.jpg\t${label}`),
  },
  'remarks on some rows': {
    ...flat,
    'a.csv': table('id,breed,note', (id, label, i) => `${id},${label},${i ? '' : 'blurred'}`),
  },
  'a list with spaces': {
    ...under('my photos', flat),
    'list.txt': table('', (id, label) => `my photos/${id}.JPG  ${label}`),
  },
  'a list with commas': {
    ...flat,
    'list.txt': table('My list', (id, label, i) => `${id}.JPG, ${label}, ${i}`),
  },
};

describe.each(Object.entries(LAYOUTS))('%s', (_, files) => {
  it.each([writeFolder, (inner) => writeZip(under('wrap', inner))])(
    'gives the classes (%#)',
    async (write) => {
      const { contents, warnings } = await open(write(files));
      expect({ contents, warnings }).toEqual({ contents: { unsplit: CLASSES }, warnings: [] });
    },
  );
});

it.each([
  ['metadata.csv', plain],
  ['metadata.jsonl', jsonl],
  ['_classes.csv', oneHot],
])('each split folder may have its own %s', async (name, text) => {
  const split = { ...flat, [name]: text };
  const { dataset, contents } = await open(
    writeZip(under('data', { ...under('train', split), ...under('valid', split) })),
  );
  expect(contents).toEqual({ train: CLASSES, val: CLASSES });
  expect(sourceOf(dataset.val[0].images[0]).name).toBe('valid/2.JPG');
});

it.each(['*.txt', 'splits/*.txt', '*_list.txt'])('lists of "path label" give splits: %s', async (name) => {
  const lists = { train: '1.JPG 0\r\n2.JPG 1\r\n', test: '3.JPG 2 7\n4.JPG 3 7' };
  const files = Object.entries(lists).map(([split, text]) => [name.replace('*', split), text]);
  const { contents } = await open(writeFolder({ ...under('images', flat), ...Object.fromEntries(files) }));
  expect(contents).toEqual({ train: ['0: 1', '1: 2'], test: ['2: 3', '3: 4'] });
});

it("leaves out Kaggle's test images, which have no classes, and says so", async () => {
  const images = { ...under('train', flat), 'test/1.JPG': 'other' };
  for (const [tables, warning] of [
    [{ 'labels.csv': kaggle }, 'no table gives a class: test/1.JPG'],
    [{ 'train.csv': kaggle, 'test.csv': 'id\n1' }, 'test.csv: it lacks columns'],
  ]) {
    const { contents, warnings } = await open(writeFolder({ ...images, ...tables }));
    expect([contents, warnings]).toEqual([{ unsplit: CLASSES }, [expect.stringContaining(warning)]]);
  }
});

describe('beside class folders', () => {
  const folders = { 'a/1.JPG': '1', 'a/2.JPG': '2', 'b/3.JPG': '3', 'b/4.JPG': '4' };
  const byFolder = ['a: 1 2', 'b: 3 4'];
  it.each([
    ['captions', { 'metadata.csv': table('file_name,text', (id) => `${id}.JPG,photo ${id}`) }, byFolder],
    ['a numbered list', { 'images.txt': '1 a/1.JPG\n2 a/2.JPG', 'broken.csv': '"' }, byFolder],
    ['labels that agree', { 'labels.csv': 'file,label\n1.JPG,x\n2.JPG,x\n3.JPG,y' }, byFolder],
    ['other labels', { 'metadata.csv': plain }, CLASSES, 'the classes are those of'],
    ['other facts', { 'facts.csv': kaggle }, byFolder, 'facts.csv gives others'],
  ])('a table of %s', async (_, files, unsplit, warning = undefined) => {
    const { contents, warnings } = await open(writeFolder({ ...folders, ...files }));
    expect([contents, warnings]).toEqual([{ unsplit }, warning ? [expect.stringContaining(warning)] : []]);
  });

  it("a row never takes another class's image of the same name", async () => {
    const root = writeFolder({ ...folders, 'x.csv': 'file,class\n3.JPG,a' });
    await expect(open(join(root, 'x.csv'))).rejects.toThrow('not there: "3.JPG"');
  });
});

it('reads Tiny ImageNet, whose train classes are folders and whose val classes are a list', async () => {
  const files = {
    'train/a/images/1.JPG': '1',
    'train/a/a_boxes.txt': '1.JPG\t0\t0',
    'train/b/images/2.JPG': '2',
    'val/images/3.JPG': '3',
    'val/images/4.JPG': '4',
    'val/val_annotations.txt': '3.JPG\tc\t0\t9\n4.JPG\td\t1\t8',
  };
  const { contents } = await open(writeFolder(files));
  expect(contents).toEqual({ train: ['a/images: 1', 'b/images: 2'], val: ['c: 3', 'd: 4'] });
});

it('warns of class names that differ only in spelling', async () => {
  const { warnings } = await open(writeFolder({ ...flat, 'a.csv': 'file,class\n1,Owl\n2,owl\n3,7\n4,7.0' }));
  expect(warnings).toEqual([expect.stringContaining('"Owl" and "owl", "7" and "7.0"')]);
});

it('reads the keys of an EasySet file in any letter case', async () => {
  const files = {
    'a/1.png': '1',
    'b/2.png': '2',
    'test.json': '{"Class_Names": ["x"], "CLASS_ROOTS": ["a"]}',
  };
  expect((await open(writeFolder(files))).contents).toEqual({ test: ['x: 1'] });
});

it.each<[Files, RegExp]>([
  [{ 'a.csv': table('id,breed,sex', (id, label) => `${id},${label},f`) }, /columns "breed", "sex"\. Rename/],
  [{ 'a.csv': 'file,x,y\n1,1,0\n2,1,1\n3,0,1' }, /row 3 of .* several classes: x and y/],
  [{ 'a.csv': 'file,x,y\n1,1,0\n2,0,0\n3,0,1' }, /row 3 of .* has no class/],
  [{ 'a.jsonl': '{"file": "1.JPG", "label": ["x", "y"]}' }, /row 1 of .* several classes/],
  [{ 'a.jsonl': `${jsonl}\n{"file` }, /line 6 is not valid JSON/],
  [{ 'a.csv': 'file,label\n1.JPG,owl, snowy' }, /row 2 of .* more cells/],
  [{ 'a.csv': 'file,label,Label\n1.JPG,x,y' }, /two columns named "label"/],
  [{ 'a.csv': '9,owl\n1,owl\n2,fox' }, /not there: "9" of class "owl" \(row 1 of/],
  [{ 'a.csv': 'id,breed\ngone,owl\n1,owl' }, /not there: "gone"/],
  [{ 'a.csv': 'id,breed' }, /No row of a.csv pairs/],
  [{ 'a.csv': kaggle, '1.png': '' }, /"1" could be any of 1.JPG, 1.png/],
  [{ 'a.csv': plain, 'b.csv': kaggle }, /any of .*a\.csv, .*b\.csv could give the classes/],
])('a table in doubt is refused with its cause (%#)', async (files, message) => {
  await expect(open(writeFolder({ ...flat, ...files }))).rejects.toThrow(message);
});

it('says where a list of JSON records goes wrong', async () => {
  const root = writeFolder({ ...flat, 'a.json': '[{"file": "1.JPG", "label": "x"},\n]' });
  await expect(open(join(root, 'a.json'))).rejects.toThrow(/a\.json.* at line 2, column 1: a comma/);
});
