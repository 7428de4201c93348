import { compare } from 'fewfold';
import { expect, it } from 'vitest';
import { under, writeFolder, writeZip } from '../packages/datasets/src/testing.js';
import { classes, toyImage, toyProject } from './support/toy.js';

const toy = await toyProject();
const SPLITS = { train: 12, val: 8, test: 10 };
const images = [];
for (const [split, count] of Object.entries(SPLITS)) {
  for (const label of Object.keys(classes(split, count, 20))) {
    for (let i = 0; i < 20; i++)
      images.push({ split, label, file: `${label}-${100 + i}.png`, png: await toyImage(label, i) });
  }
}
images.reverse(); // so that no index lists them in the order that counts

const stored = (pathOf) => Object.fromEntries(images.map((image) => [pathOf(image), image.png]));
const indexes = (name, textOf) =>
  Object.fromEntries(
    Object.keys(SPLITS).map((split) => {
      const rows = images.filter((image) => image.split === split);
      return [name.replace('*', split), textOf(rows, [...new Set(rows.map(({ label }) => label))])];
    }),
  );
const csv = (header, rowOf) => indexes('*.csv', (rows) => [header, ...rows.map(rowOf)].join('\n'));
const byClass = stored(({ label, file }) => `${label}/${file}`);

const LAYOUTS = {
  'split folders': stored(({ split, label, file }) => `${split}/${label}/${file}`),
  'miniImageNet CSV': {
    ...stored(({ file }) => `images/${file}`),
    ...csv('filename,label', ({ file, label }) => `${file},${label}`),
  },
  'EasyFSL CSV': { ...byClass, ...csv('class_name,image_name', ({ file, label }) => `${label},${file}`) },
  'EasySet JSON': {
    ...byClass,
    ...indexes('*.json', (_, labels) => JSON.stringify({ class_names: labels, class_roots: labels })),
  },
  'split lists': {
    ...under('data', byClass),
    ...indexes('splits/a/*.txt', (_, labels) => labels.join('\n')),
  },
};

const runsOn = async (data?) => (await compare({ ...toy.options, data, episodes: 20 })).runs;
const expected = await runsOn();

it.each(Object.entries(LAYOUTS))('%s give the same figures, as a folder and as a zip', async (_, files) => {
  expect(expected[0].scorers.protonet.accuracy).toBeLessThan(0.9);
  for (const data of [writeFolder(files), writeZip(files)]) expect(await runsOn(data)).toEqual(expected);
});
