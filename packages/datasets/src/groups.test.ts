import { groupOf } from '@fewfold/core';
import { expect, it } from 'vitest';
import { openDataset } from './dataset.js';
import { fitsPattern } from './layout.js';
import { type Files, names, open, under, writeFolder, writeZip } from './testing.js';

const filesOf = (...paths: string[]): Files => Object.fromEntries(paths.map((path) => [path, path]));
const PATIENTS = filesOf('ill/p1/1.jpg', 'ill/p2/2.jpg', 'well/p1/3.jpg', 'well/p3/4.JPG');
const FLAT = filesOf('1.jpg', '2.jpg', '3.jpg', '4.jpg');
const FOLDERS = filesOf('ill/1.jpg', 'ill/2.jpg', 'well/3.jpg', 'well/4.jpg');
const table = (header) => `${header}\n1.jpg,ill,p1\n2.jpg,ill,p2\n3.jpg,well,p1\n4.jpg,well,p3`;
const GROUPED = { ill: ['p1', 'p2'], well: ['p1', 'p3'] };

async function read(path: string, pattern?: string) {
  const warnings: string[] = [];
  const dataset = await openDataset(path, { pattern, warn: (message) => warnings.push(message) });
  const groups = (dataset.unsplit ?? dataset.test).map(({ name, images }) => [name, images.map(groupOf)]);
  return { dataset, groups: Object.fromEntries(groups), warnings };
}

it.each([
  [{ ...FLAT, 'labels.csv': table('file,label,Group') }, undefined],
  [{ ...FLAT, 'labels.csv': table('file,finding,group') }, undefined],
  [{ ...FOLDERS, 'metadata.csv': table('file,label,group') }, undefined],
  [PATIENTS, '{label}/{group}/*'],
  [under('wrap', PATIENTS), '{label}/{group}/*.jpg'],
  [filesOf('ill/p1_1.jpg', 'ill/p2_2.jpg', 'well/p1_3.jpg', 'well/p3_4.jpg'), '{group}_*'],
])('takes groups from a column or a pattern (%#)', async (files, pattern) => {
  for (const path of [writeFolder(files), writeZip(files)])
    expect(await read(path, pattern)).toMatchObject({ groups: GROUPED, warnings: [] });
});

it('applies a pattern below split folders, and warns of groups that they share', async () => {
  const path = writeFolder({ ...under('train', filesOf('new/p1/0.jpg')), ...under('test', PATIENTS) });
  const { groups, warnings } = await read(path, '{label}/{group}/*');
  expect({ groups, warnings }).toEqual({
    groups: GROUPED,
    warnings: [expect.stringMatching(/share groups.*: p1\./)],
  });
});

it.each([
  [
    { ...FLAT, 'labels.csv': table('file,label,group').replace('p1', 'P1') },
    /separate groups: "P1" and "p1"/,
  ],
  [PATIENTS, /ill\/p1, well\/p1.*--pattern "{label}\/{group}\/\*"/],
  [filesOf('ill/patient01/1.jpg', 'well/patient02/2.jpg'), /--pattern/],
  [{ ...FLAT, 'labels.csv': table('file,finding,Patient ID') }, /"Patient ID" of .* Rename it to "group"/],
  [{ ...FOLDERS, 'metadata.csv': table('file,label,patient_id') }, /"patient_id" of .* Rename it to "group"/],
  [
    { ...FLAT, 'labels.csv': table('file,b,patient_id').replace(/,(b|ill|well)/g, '') },
    /classes are taken from the column "patient_id"/,
  ],
])('warns where patients would go unnoticed (%#)', async (files, warning) => {
  expect((await open(writeFolder(files))).warnings).toEqual([expect.stringMatching(warning)]);
});

it('refuses an image in two groups', async () => {
  const files = { ...FLAT, 'a.csv': `${table('file,label,group')}\n1.jpg,ill,p9` };
  await expect(open(writeFolder(files))).rejects.toThrow(/row 6 .* "p9", and row 2 .* "p1"/);
});

it.each([
  [['cat.0.jpg', 'cat.1.jpg', 'dog.0.jpg', 'dog.1.jpg'], '{label}.*.jpg', ['cat', 'dog']],
  [
    ['images/great_dane_1.jpg', 'images/great_dane_2.png', 'images/pug_1.jpg', 'images/pug_2.jpg'],
    'images/{label}_*.*',
    ['great_dane', 'pug'],
  ],
  [
    ['train/cat.0.jpg', 'train/cat.1.jpg', 'train/dog.0.jpg', 'train/dog.1.jpg', 'test/1.jpg'],
    '{label}.*.jpg',
    ['cat', 'dog'],
  ],
])('proposes a pattern that gives the classes of %j', async (paths, pattern, classes) => {
  const path = writeFolder({ ...filesOf(...paths), 'README.md': '' });
  const message = await open(path).catch((error) => error.message);
  const proposed = /--pattern "(.*)"/.exec(message)?.[1];
  expect(pattern).toContain(proposed);
  expect(Object.keys(names((await read(path, proposed)).dataset.unsplit))).toEqual(classes);
});

it('lets nothing in a pattern match a slash', async () => {
  expect(await fitsPattern(writeFolder(PATIENTS), '{label}/*')).toBe(false);
  await expect(fitsPattern(writeFolder(PATIENTS), '{class}/*')).rejects.toThrow(
    'must hold {label}, {group} or both',
  );
});

it.each(['ill|well', 'well; ill', '"ill,well"', 'ill|rare'])(
  'refuses the joined classes %s',
  async (label) => {
    const files = { ...FLAT, 'a.csv': `file,label\n1.jpg,ill\n2.jpg,well\n3.jpg,${label}` };
    await expect(open(writeFolder(files))).rejects.toThrow(
      /row 4 of .*a\.csv has several classes.*Remove the rows/,
    );
  },
);

it('keeps classes that only hold a separator', async () => {
  const files = {
    ...FLAT,
    'a.csv': 'file,label\n1.jpg,bird|owl\n2.jpg,bird|wren\n3.jpg,"tench, Tinca"\n4.jpg,C++',
  };
  expect((await open(writeFolder(files))).dataset.unsplit).toHaveLength(4);
});

it('names an empty table beside a folder of images', async () => {
  await expect(open(writeFolder({ ...under('images', FLAT), 'labels.csv': '' }))).rejects.toThrow(
    'No row of labels.csv',
  );
});

it('reads the table that "label" writes, without its skipped rows and its lost photos', async () => {
  const rows = 'file,label,how\n1.jpg,ill,chosen\n2.jpg,,Skipped\n3.jpg,well,random\n9.jpg,ill,chosen';
  const { contents, warnings } = await open(`${writeFolder({ ...FLAT, 'a.csv': rows })}/a.csv`);
  expect(contents.unsplit).toEqual(['ill: 1.jpg', 'well: 3.jpg']);
  expect(warnings).toEqual([expect.stringContaining('no longer there: 9.jpg')]);
});

it.each(['chosen', 'random'])('leaves out a %s photo whose name was cleared', async (how) => {
  const rows = `file,label,how\n1.jpg,ill,\n2.jpg,,${how}\n3.jpg,well,random`;
  const { contents } = await open(`${writeFolder({ ...FLAT, 'a.csv': rows })}/a.csv`);
  expect(contents.unsplit).toEqual(['ill: 1.jpg', 'well: 3.jpg']);
});

it.each(['2.jpg,,biopsy', '2.jpg,,', '2.jpg'])(
  'warns of the row "%s", which has no class and no mark from "label"',
  async (row) => {
    const rows = `file,label,how\n1.jpg,ill,chosen\n${row}\n3.jpg,well,random`;
    const { contents, warnings } = await open(`${writeFolder({ ...FLAT, 'a.csv': rows })}/a.csv`);
    expect(contents.unsplit).toEqual(['ill: 1.jpg', 'well: 3.jpg']);
    expect(warnings).toEqual([expect.stringContaining('have no class: 2.jpg')]);
  },
);
