import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { decodeImage } from '../../../vision/src/decode/decode.js';
import { fixture, fixtureBytes } from '../../../vision/src/decode/testing.js';
import { sourceOf } from '../images/image-ref.js';
import { listImages } from '../list-images.js';
import { damaged, type Files, names, open, under, writeFolder, writeZip } from '../testing.js';

/** Only the header of an image is read: 100 by 50 pixels. */
const IMAGE = 'P5 100 50 255\n';
const IMAGES = { 'a.pgm': IMAGE, 'b b.pgm': IMAGE, 'nothing.pgm': IMAGE };
const CLASSES = ['007', 'é & no'];
const BOXES = [
  { stem: 'a', label: 0, box: [10, 5, 30, 25] },
  { stem: 'a', label: 1, box: [0, 0, 100, 50] },
  { stem: 'b b', label: 0, box: [41, 7, 44, 48] },
];
const EXPECTED = { '007': ['a.pgm#10,5,30,25', 'b b.pgm#41,7,44,48'], 'é & no': ['a.pgm#0,0,100,50'] };

const perImage = (ending, textOf): Files =>
  Object.fromEntries(
    ['a', 'b b', 'nothing'].map((stem) => [
      stem + ending,
      textOf(
        BOXES.filter((each) => each.stem === stem),
        stem,
      ),
    ]),
  );
const vocObject = (name, [xmin, ymin, xmax, ymax]) =>
  `<object><name>${name}</name><bndbox><xmin>${xmin}</xmin><ymin>${ymin}</ymin><xmax>${xmax}</xmax><ymax>${ymax}</ymax></bndbox></object>`;
const vocFile = (objects, size = [100, 50]) =>
  `<?xml version="1.0"?>\n<annotation><filename>old.jpg</filename><size><width>${size[0]}</width><height>${size[1]}</height></size>${objects}</annotation>`;
const VOC = perImage('.xml', (boxes) =>
  vocFile(
    boxes
      .map(({ label, box: [x, y, ...ends] }) =>
        vocObject(['007', '&#233; &amp; no'][label], [x + 1, y + 1, ...ends]),
      )
      .join('\n'),
  ),
);
const yolo = (numbersOf) =>
  perImage('.txt', (boxes) =>
    boxes
      .map(
        ({ label, box }) =>
          `${label} ${numbersOf(box.map((value, i) => value / [100, 50][i % 2]))
            .map((share) => share.toFixed(6))
            .join(' ')}\r\n`,
      )
      .join(''),
  );
const centred = ([a, b, c, d]) => [(a + c) / 2, (b + d) / 2, c - a, d - b];
const YOLO = yolo(centred);
const YAML = `path: /elsewhere\nnames:\n  0: 007\n  1: é & no\n`;
const coco = (more = [], boxes = BOXES) =>
  JSON.stringify({
    images: ['a', 'b b'].map((stem) => ({ id: stem, file_name: `${stem}.pgm`, width: 100, height: 50 })),
    categories: CLASSES.map((name, i) => ({ id: 3 + 5 * i, name })),
    annotations: [
      ...boxes.map(({ stem, label, box: [a, b, c, d] }) => ({
        image_id: stem,
        category_id: 3 + 5 * label,
        bbox: [a + 0.3, b, c - a - 0.5, d - b],
      })),
      ...more,
    ],
  });
const table = (header, rowOf) =>
  [header, ...BOXES.map(({ stem, label, box }) => rowOf(`${stem}.pgm`, CLASSES[label], box))].join('\n');
const TABLE = table(
  'filename,width,height,class,xmin,ymin,xmax,ymax',
  (file, label, box) => `${file},100,50,${label},${box}`,
);
const task = (stem, result) => ({
  data: { image: `/data/upload/1/0a1b2c3d-${encodeURI(stem)}.pgm` },
  annotations: [{ result }],
});
const STUDIO = JSON.stringify(
  ['a', 'b b'].map((stem) =>
    task(
      stem,
      BOXES.filter((each) => each.stem === stem).map(({ label, box: [a, b, c, d] }) => ({
        value: { x: a, y: 2 * b, width: c - a, height: 2 * (d - b), rectanglelabels: [CLASSES[label]] },
      })),
    ),
  ),
);

const FORMS: Record<string, Files> = {
  'COCO from CVAT': { ...under('images/default', IMAGES), 'annotations/instances_default.json': coco() },
  'COCO beside its images': { ...IMAGES, '_annotations.coco.json': `\ufeff${coco()}` },
  'Pascal VOC': { ...under('JPEGImages', IMAGES), ...under('Annotations', VOC) },
  'VOC beside its images': { ...IMAGES, ...VOC },
  'YOLO with a data.yaml': {
    ...under('images', IMAGES),
    'masks/a.png': '',
    ...under('labels', YOLO),
    'data.yaml': YAML,
  },
  'YOLO from LabelImg': { ...IMAGES, ...YOLO, 'classes.txt': `${CLASSES.join('\r\n')}\r\n` },
  'YOLO outlines': { ...IMAGES, ...yolo(([a, b, c, d]) => [a, b, c, b, c, d]), 'data.yaml': YAML },
  'YOLO poses': {
    ...IMAGES,
    ...yolo((box) => [...centred(box), 0.5, 0.5]),
    'data.yaml': `${YAML}kpt_shape: [1, 2]`,
  },
  "Label Studio's rectangles": { ...IMAGES, 'project-1.json': STUDIO },
  "Roboflow's table": { ...IMAGES, '_annotations.csv': `${TABLE}\nnothing.pgm,100,50,,,,,` },
  "GTSRB's table": {
    ...under('x', IMAGES),
    'x/GT.csv': table('Filename;Roi.X1;Roi.Y1;Roi.X2;Roi.Y2;ClassId', (file, label, box) =>
      [file, ...box, label].join(';'),
    ),
  },
  'a table with a title and decimal commas': {
    ...IMAGES,
    'a.csv': table('Cells\n\nPhoto;Kind;XMin;YMin;XMax;YMax', (file, label, box) =>
      [file, label, ...box.map((value) => `${value},25`)].join(';'),
    ),
  },
  "a table with CVAT's names": {
    ...IMAGES,
    'a.csv': TABLE.replace('xmin,ymin,xmax,ymax', 'xtl,ytl,xbr,ybr'),
  },
  'a table that counts corners from 0': {
    ...IMAGES,
    'a.csv': TABLE.replace('xmin,ymin,xmax,ymax', 'x0,y0,x1,y1'),
  },
  'a table of shares': {
    ...IMAGES,
    'a.csv': table('file,label,xmin,ymin,xmax,ymax', (file, label, box) => [
      file,
      label,
      ...box.map((value, i) => value / [100, 50][i % 2]),
    ]),
  },
  'JSON lines': {
    ...IMAGES,
    'a.jsonl': table('', (file, label, [xmin, ymin, xmax, ymax]) =>
      JSON.stringify({ file, label, xmin, ymin, xmax, ymax }),
    ),
  },
};

const withoutFolders = (classes) =>
  Object.fromEntries(
    Object.entries(classes).map(([name, all]) => [name, all.map((path) => path.replace(/.*\//, ''))]),
  );

describe.each(Object.entries(FORMS))('%s', (form, files) => {
  it.each([writeFolder, (inner) => writeZip(under('wrap', inner))])('gives the boxes (%#)', async (write) => {
    const { dataset, warnings } = await open(write(files));
    expect(withoutFolders(names(dataset.unsplit))).toEqual(EXPECTED);
    expect(warnings).toEqual(form === 'JSON lines' ? [expect.stringContaining('nothing.pgm')] : []);
  });
});

it('takes splits from the paths of the annotations, and tells namesakes apart by them', async () => {
  const files = (split, at) => ({ ...under(`images/${split}`, IMAGES), ...at });
  for (const dataset of [
    {
      ...files('train', under('labels/train', YOLO)),
      ...files('val', under('labels/val', YOLO)),
      'data.yaml': YAML,
    },
    {
      ...files('train2017', { 'annotations/instances_train2017.json': coco() }),
      ...files('val2017', { 'annotations/instances_val2017.json': coco() }),
    },
  ]) {
    const { train, val } = (await open(writeFolder(dataset))).dataset;
    expect([train, val].map((split) => names(split)['é & no'][0])).toEqual([
      expect.stringMatching(/^images\/train/),
      expect.stringMatching(/^images\/val/),
    ]);
  }
});

it.each([
  ['COCO from CVAT', 'annotations/instances_default.json', 3],
  ['Pascal VOC', 'Annotations', 3],
  ['Pascal VOC', 'Annotations/a.xml', 2],
  ['YOLO with a data.yaml', 'data.yaml', 3],
  ['YOLO with a data.yaml', 'labels/a.txt', 2],
  ["Roboflow's table", '', 3],
])('%s may be named by "%s", as a dataset or as images', async (form, path, count) => {
  const named = join(writeFolder(FORMS[form]), path);
  expect(Object.values(names((await open(named)).dataset.unsplit)).flat()).toHaveLength(count);
  expect((await listImages([named])).filter((image) => sourceOf(image).box)).toHaveLength(count);
});

it('finds the names of a YOLO split that is opened by itself', async () => {
  const root = writeFolder({
    ...under('valid/images', IMAGES),
    ...under('valid/labels', YOLO),
    'data.yaml': YAML,
  });
  expect(withoutFolders(names((await open(join(root, 'valid'))).dataset.unsplit))).toEqual(EXPECTED);
});

it('lists boxes that have no class, to be named', async () => {
  const root = writeFolder({ ...IMAGES, 'a.csv': 'file,xmin,ymin,xmax,ymax\na.pgm,0.5,1.5,2.5,9' });
  const [box] = await listImages([join(root, 'a.csv')]);
  expect(sourceOf(box).name).toBe(join(root, 'a.pgm#0,2,2,9'));
  await expect(open(root)).rejects.toThrow(
    /a\.csv has no header that names an image column and a class column/,
  );
});

it("reads Label Studio's choices as whole images", async () => {
  const tasks = ['a', 'b b'].map((stem, i) => task(stem, [{ value: { choices: [CLASSES[i]] } }]));
  const { dataset, warnings } = await open(
    writeFolder({ ...under('images', IMAGES), 'export.json': JSON.stringify(tasks) }),
  );
  expect(names(dataset.unsplit)).toEqual({ '007': ['images/a.pgm'], 'é & no': ['images/b b.pgm'] });
  expect(warnings).toEqual([expect.stringContaining('nothing.pgm')]);
});

it.each([
  [
    { 'a.json': coco([{ image_id: 'a', category_id: 3, bbox: [1, 1, 5, 5], iscrowd: 1 }]) },
    /mark a crowd.*: 1\./,
  ],
  [{ ...VOC, 'nothing.xml': vocFile(vocObject('007', [9, 9, 9, 9])) }, /empty.*object 1 of .*nothing\.xml/],
  [{ 'a.csv': `${TABLE}\na.pgm,100,50,007,200,0,300,9` }, /outside their image: row 5 of/],
  [{ ...VOC, 'a.xml': VOC['a.xml'].replace('<width>100', '<width>200') }, /a\.pgm is 100x50, not 200x50/],
  [{ ...YOLO, 'data.yaml': YAML, 'c.png': 'damaged', 'c.txt': YOLO['a.txt'] }, /size cannot be read: c\.png/],
])('warns of what it leaves out or doubts (%#)', async (files, warning) => {
  const { dataset, warnings } = await open(writeFolder({ ...IMAGES, ...files }));
  expect({ classes: names(dataset.unsplit), warnings }).toEqual({
    classes: EXPECTED,
    warnings: [expect.stringMatching(warning)],
  });
});

it('measures shares on the upright image, and warns of a size that ignores its orientation', async () => {
  const photo = { 'a.jpg': fixtureBytes('exif-6.jpg') };
  const { dataset } = await open(writeFolder({ ...photo, 'a.txt': '0 0.5 0.5 1 1' }));
  const [, , width, height] = sourceOf(dataset.unsplit[0].images[0]).box;
  expect(await decodeImage(fixture('exif-6.jpg'))).toMatchObject({ width, height });
  const { warnings } = await open(
    writeFolder({ ...photo, 'a.xml': vocFile(vocObject('x', [1, 1, 5, 5]), [height, width]) }),
  );
  expect(warnings).toEqual([expect.stringContaining('without the EXIF orientation')]);
});

it('warns of the boxes in a list with no header, whose classes come first', async () => {
  const { dataset, warnings } = await open(
    writeFolder({
      'a.pgm': IMAGE,
      'c.pgm': IMAGE,
      'list.txt': 'a.pgm\tn01\t0\t3\t44\t40\nc.pgm\tn02\t5\t0\t9\t9',
    }),
  );
  expect(names(dataset.unsplit)).toEqual({ n01: ['a.pgm'], n02: ['c.pgm'] });
  expect(warnings).toEqual([expect.stringContaining('seems to have boxes')]);
});

it('keeps class folders that have only a few annotations among them, and says so', async () => {
  const { dataset, warnings } = await open(
    writeFolder({ ...under('x', IMAGES), 'y/c.pgm': IMAGE, 'x/a.xml': VOC['a.xml'] }),
  );
  expect(Object.keys(names(dataset.unsplit))).toEqual(['x', 'y']);
  expect(warnings).toEqual([expect.stringContaining('only 1 of the 4 images')]);
});

it.each([
  [{ 'a.json': coco().slice(0, -40) }, /a\.json is not valid JSON at line 1, column/],
  [
    { 'a.json': coco([{ image_id: 'a', category_id: 4 }]) },
    /annotation 4 of .*a\.json has the "category_id" 4/,
  ],
  [
    { 'a.json': coco([{ image_id: 'a', category_id: 3, bbox: [1, null, 2, 2] }]) },
    /annotation 4 of .* four numbers/,
  ],
  [{ 'a.json': coco(), 'b.json': coco() }, /both .*a\.json and .*b\.json label/],
  [{ ...VOC, 'a.xml': VOC['a.xml'].slice(0, -30) }, /a\.xml is not valid XML at line/],
  [{ ...VOC, 'gone.xml': VOC['a.xml'] }, /not there: "gone"/],
  [{ ...YOLO, 'a.txt': '0 20 15 20 20' }, /line 1 of .*a\.txt is not a class number/],
  [
    { ...YOLO, 'classes.txt': 'one' },
    /line 2 of .*a\.txt has the class 1, which .*classes\.txt does not name/,
  ],
  [{ ...YOLO, 'data.yaml': 'names: [a, b' }, /data\.yaml: .* at line 1/],
  [{ 'a.csv': TABLE.replace(',30,', ',n/a,') }, /row 2 of .*a\.csv has "n\/a" as its "xmax"/],
  [{ 'a.csv': TABLE.replace(',30,', ',3,') }, /row 2 of .* ends before it starts/],
  [{ 'a.csv': TABLE.replace(',30,', ',1e9,') }, /row 2 of .* no image can hold/],
  [{ 'a.csv': TABLE.replace('xmin,ymin,xmax,ymax', 'x,y,w,h') }, /a\.csv seems to have boxes/],
  [{ 'a.csv': TABLE.replace('ymax', 'other') }, /a\.csv seems to have boxes/],
  [{ 'a.csv': table('', (file, label, box) => `${file},${box},${label}`) }, /a\.csv seems to have boxes/],
  [
    { 'a.xml': '<annotations><image name="a.pgm"/></annotations>' },
    /a\.xml has no labels in a form that is read.*COCO/,
  ],
])('refuses faulty annotations, and names the place (%#)', async (files, message) => {
  await expect(open(writeFolder({ ...IMAGES, ...files }))).rejects.toThrow(message);
});

it('warns of two points that may be a box', async () => {
  const text = TABLE.replace('xmin,ymin,xmax,ymax', 'ul_x,ul_y,lr_x,lr_y');
  const { warnings } = await open(writeFolder({ ...IMAGES, 'a.csv': text }));
  expect(warnings.join()).toContain('seems to have boxes');
});

it.each([
  ['boxes.json', coco(), {}],
  ['tasks.json', STUDIO, {}],
  ['a.xml', VOC['a.xml'], VOC],
  ['a.txt', YOLO['a.txt'], YOLO],
  ['data.yaml', YAML, YOLO],
  ['boxes.csv', TABLE, {}],
])('reads a damaged %s, or refuses it by name', async (name, text, others) => {
  const path = join(writeFolder({ ...IMAGES, ...others, [name]: text }), name);
  await fc.assert(
    fc.asyncProperty(damaged(text), async (bytes) => {
      writeFileSync(path, bytes);
      await open(dirname(path)).then(
        ({ dataset }) => expect(dataset.unsplit.length).toBeGreaterThan(0),
        (error) => expect([error.name, error.message]).toEqual(['InputError', expect.stringContaining(name)]),
      );
    }),
    { seed: 1, numRuns: 100 },
  );
});
