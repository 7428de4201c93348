// A 12-bit scan in a 16-bit file is nearly black, unless `range` says where white is.
import { readFileSync } from 'node:fs';
import { audit, compare, explain, pretrain } from 'fewfold';
import sharp from 'sharp';
import { expect, it } from 'vitest';
import { TENSORFLOW } from './support/tensorflow.js';
import { toyImage, toyProject, write } from './support/toy.js';

const toy = await toyProject();
const range = [0, 4095];
const data = toy.path('scans');
for (const split of ['train', 'val', 'test']) {
  for (const name of ['a', 'b', 'c'].map((letter) => `${split}-${letter}`)) {
    for (let i = 0; i < 4; i++) {
      const bytes = await sharp(await toyImage(name, i))
        .extractChannel(0)
        .raw()
        .toBuffer();
      const levels = Buffer.from(Uint16Array.from(bytes, (level) => 16 * level).buffer).swap16();
      write(`${data}/${split}/${name}/${i}.pgm`, Buffer.concat([Buffer.from('P5 8 8 65535\n'), levels]));
    }
  }
}
const options = toy.amended({
  data,
  encoders: { a: { path: 'a.onnx', preprocess: { mean: [0.5], range } } },
});

/** The mean level of the darkest picture in a page. The scans' own is about 128. */
async function darkestIn(path) {
  const pictures = [...readFileSync(path, 'utf8').matchAll(/data:image\/\w+;base64,([\w+/=]+)/g)];
  expect(pictures.length).toBeGreaterThan(1);
  const stats = await Promise.all(pictures.map(([, text]) => sharp(Buffer.from(text, 'base64')).stats()));
  return Math.min(...stats.map(({ channels }) => channels[0].mean));
}

const pair = [0, 1].map((i) => `${data}/test/test-a/${i}.pgm`);

it.each([
  [
    'compare.html',
    (report) =>
      compare({ ...options, baseline: 'protonet', with: [], way: 3, query: 3, episodes: 9, report }),
  ],
  ['audit.html', (report) => audit({ ...options, support: `${data}/test`, report })],
  ['explain.svg', (out) => explain({ ...options, scorer: 'protonet', images: pair, out })],
])('%s shows scans as the encoder sees them', async (name, command) => {
  await command(toy.path(name));
  expect(await darkestIn(toy.path(name))).toBeGreaterThan(50);
});

it.skipIf(!TENSORFLOW).each([
  ['its option', { config: toy.path('new.json'), data, range }],
  ["the configuration's encoders", options],
])('pretrain takes the range from %s, and writes it into its entry', async (name, given) => {
  const { preprocess } = await pretrain({
    ...given,
    out: toy.path(`${name.length}.onnx`),
    size: 16,
    epochs: 1,
    way: 3,
  });
  expect(preprocess).toMatchObject({ range, mean: [expect.closeTo(0.5, 1)] });
});

it.skipIf(!TENSORFLOW)('pretrain warns of scans that need a range', async () => {
  const given = { config: toy.path('dark.json'), data, out: toy.path('dark.onnx') };
  const { warnings } = await pretrain({ ...given, size: 16, epochs: 1, way: 3 });
  expect(warnings.join()).toMatch(/\[0, 4095\].*--range/);
});
