import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { sourceOf } from './images/image-ref.js';
import { type Files, open, under, writeFolder, writeZip } from './testing.js';

const CLASSES = { train: ['train', 'élan'], val: ['Latin/a', 'Latin/b c'], test: ['owl', 'Fox'] };
const EXPECTED = {
  train: ['train: 10 2', 'élan: 10 2'],
  val: ['Latin/a: 10 2', 'Latin/b c: 10 2'],
  test: ['Fox: 10 2', 'owl: 10 2'],
};
const JUNK = {
  '.DS_Store': '',
  'Thumbs.db': '',
  'notes.txt': '',
  '__MACOSX/owl/x.jpg': '',
  '.ipynb_checkpoints/x.png': '',
};

type Image = { split: string; label: string; file: string; content: string };
const IMAGES: Image[] = Object.entries(CLASSES).flatMap(([split, labels]) =>
  labels.flatMap((label, i) =>
    ['2', '10'].map((content) => ({ split, label, file: `${split}${i} ${content}.JPG`, content })),
  ),
);

/** The files are named as macOS names them, in NFD, and the indexes spell them in NFC. */
function images(pathOf: (image: Image) => string): Files {
  return Object.fromEntries(IMAGES.map((image) => [pathOf(image).normalize('NFD'), image.content]));
}

function indexes(name: string, write: (labels: string[], rows: Image[]) => Files[string]): Files {
  const entries = Object.entries(CLASSES).map(([split, labels]) => [
    name.replace('*', split),
    write(
      labels,
      IMAGES.filter((image) => image.split === split),
    ),
  ]);
  return Object.fromEntries(entries);
}

const table =
  (header: string, rowOf: (image: Image) => string, end = '\n') =>
  (_: string[], rows: Image[]) =>
    [header, ...rows.map(rowOf), ''].join(end);
const flat = images(({ file }) => `images/${file}`);
const byClass = images(({ label, file }) => `${label}/${file}`);
const spreadsheet = table(
  'My list;\r\n\r\n"Label";"File Name"',
  ({ label, file }) => `"${label}"; images\\${file}\r\n;`,
  '\r\n',
);
const ALIASES: Record<string, string> = { train: 'Meta-Train', val: 'validation', test: 'TESTING' };

const LAYOUTS = {
  'split folders': images(({ split, label, file }) => `${split}/${label}/${file}`),
  'split folders by other names': images(({ split, label, file }) => `${ALIASES[split]}/${label}/${file}`),
  'miniImageNet CSV': {
    ...flat,
    ...indexes(
      '*.csv',
      table('filename,label', ({ file, label }) => `${file},${label}`),
    ),
  },
  'EasyFSL CSV': {
    ...byClass,
    ...indexes(
      '*.csv',
      table('class_name\timage_name', ({ file, label }) => `${label}\t${file}`),
    ),
  },
  'CSV from a spreadsheet': { ...flat, ...indexes('*.CSV', (...split) => `\ufeff${spreadsheet(...split)}`) },
  'CSV in UTF-16': {
    ...flat,
    ...indexes('*.csv', (...split) => Buffer.from(`\ufeff${spreadsheet(...split)}`, 'utf16le')),
  },
  'CSV in Windows-1252': {
    ...flat,
    ...indexes('*.csv', (...split) => Buffer.from(spreadsheet(...split), 'latin1')),
  },
  'EasySet JSON': {
    ...under('images', byClass),
    ...indexes('*.json', (labels) =>
      JSON.stringify({
        class_names: labels,
        class_roots: labels.map((label) => `./data/CUB/images/${label}`),
      }),
    ),
  },
  'split lists': {
    ...under('data', byClass),
    ...indexes('splits/bertinetto/*.txt', (labels) => `${labels.join('\r\n')}\r\n`),
    ...indexes('splits/bertinetto/*.json', () => '[["another", "tool"]]'),
  },
} satisfies Record<string, Files>;

describe.each(Object.entries(LAYOUTS))('%s', (_, files) => {
  it.each([
    ['a folder', () => writeFolder({ ...files, ...JUNK })],
    ['a zip', () => writeZip({ ...files, ...JUNK })],
    ['a zip with a wrapping folder', () => writeZip({ ...under('wrap', files), ...JUNK })],
  ])(
    'in %s give the same classes and images in the same order, each found again by its name',
    async (_, write) => {
      const { dataset, contents, warnings } = await open(write());
      expect({ contents, warnings }).toEqual({ contents: EXPECTED, warnings: [] });
      for (const ref of dataset.train?.flatMap(({ images }) => images) ?? []) {
        expect(dataset.image(sourceOf(ref).name)).toBe(ref);
      }
    },
  );
});

it.each([
  ['split folders', '*'],
  ['split folders', ''],
  ['miniImageNet CSV', '*.csv'],
  ['EasySet JSON', '*.json'],
  ['split lists', 'splits/bertinetto/*.txt'],
] as const)('%s can be given as three paths: %j', async (layout, name) => {
  const root = writeFolder(LAYOUTS[layout]);
  const [train, val, test] = ['train', 'val', 'test'].map((split) => join(root, name.replace('*', split)));
  const { dataset, contents } = await open({ train, val, test });
  expect(contents).toEqual(EXPECTED);
  const [ref] = dataset.test?.[0].images ?? [];
  expect(sourceOf(ref).name).toMatch(/^test\/(?!test\/)/);
  expect(dataset.image(sourceOf(ref).name)).toBe(ref);
  if (name) expect((await open(test)).contents).toEqual({ unsplit: EXPECTED.test });
});

it('class folders have no splits, even where one class is called train and a note test.txt', async () => {
  const { contents } = await open(writeFolder({ ...byClass, 'test.txt': 'Try more owls.' }));
  expect(contents).toEqual({ unsplit: Object.values(EXPECTED).flat().sort() });
});

it('an EasySet file may name folders above it, or by absolute paths', async () => {
  const elsewhere = writeFolder({ '1.png': 'far' });
  const spec = JSON.stringify({ class_names: [' a ', 7], class_roots: ['photos/a', elsewhere] });
  const root = writeFolder({ 'photos/a/1.png': 'near', 'specs/mine.json': spec });
  expect((await open(join(root, 'specs/mine.json'))).contents).toEqual({ unsplit: ['7: far', 'a: near'] });
});

it("each rotation in Omniglot's split lists is a class, with images of its own", async () => {
  const files = { 'data/A/c1/1.png': 'x', 'splits/vinyals/test.txt': 'A/c1/rot090\nA/c1/rot000\n' };
  const { dataset, contents, warnings } = await open(writeZip(files));
  expect({ contents, warnings }).toEqual({
    contents: { test: ['A/c1/rot000: x', 'A/c1/rot090: x'] },
    warnings: [],
  });
  const [upright, turned] = dataset.test?.map(({ images }) => images[0]) ?? [];
  expect(sourceOf(upright).rotation).toBeUndefined();
  expect(sourceOf(turned)).toMatchObject({ name: 'data/A/c1/1.png#rot090', rotation: 90 });
  expect(dataset.image('data/A/c1/1.png#rot090')).toBe(turned);
  expect(turned.id).not.toBe(upright.id);
});

it.each<[Files, string]>([
  [{ 'notes.txt': '' }, 'holds no images'],
  [{ 'a.png': '' }, 'holds images but no classes'],
  [{ 'val/a/1.png': '', 'valid/b/1.png': '' }, 'could be the val split'],
  [{ ...flat, 'test.csv': 'height,width\n3,4' }, 'test.csv has no header'],
  [{ ...flat, 'test.csv': 'filename,label' }, 'lists no images'],
  [
    { ...flat, 'test.csv': 'Title\nfilename,label\n\ngone.jpg,owl' },
    'not there: "gone.jpg" of class "owl" (row 4 of',
  ],
  [{ ...flat, 'test.csv': 'filename,label\na.jpg' }, 'row 2 of'],
  [{ ...flat, 'test.csv': 'filename,label\n"a.jpg,owl' }, 'is not valid CSV'],
  [{ 'test.json': '{"class_names": [' }, 'is not valid JSON'],
  [{ 'test.json': '{"class_names": ["a"], "class_roots": []}' }, 'two lists of one length'],
  [{ 'test.json': '{"class_names": ["a"], "class_roots": ["gone"]}' }, 'no folder of images: "gone"'],
  [{ ...flat, 'splits/x/test.txt': 'gone' }, 'no folder of images: "gone"'],
])('a faulty dataset is refused with its cause (%#)', async (files, message) => {
  await expect(open(writeFolder(files))).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining(message),
  });
});
