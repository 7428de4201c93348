import { join } from 'node:path';
import { expect, it } from 'vitest';
import { decodeImage } from '../../../vision/src/decode/decode.js';
import { npy } from '../../../vision/src/decode/testing.js';
import { sourceOf } from '../images/image-ref.js';
import { listImages } from '../list-images.js';
import { open, under, writeFolder, writeZip, zipOf } from '../testing.js';

const AREA = 5 * 6;
/** Three images. The pixels of image i are all (i, 10 + i, 20 + i). */
const last = Uint8Array.from({ length: 9 * AREA }, (_, i) => Math.floor(i / (3 * AREA)) + 10 * (i % 3));
const first = Float32Array.from(
  { length: 9 * AREA },
  (_, i) => (Math.floor(i / (3 * AREA)) + 10 * (Math.floor(i / AREA) % 3)) / 255,
);
const images = npy('|u1', [3, 5, 6, 3], last);
const numbers = npy('<i8', [3], BigInt64Array.of(1n, 0n, 1n));
const letters = (text) =>
  npy('<U2', [text.length], Uint32Array.from([...text].flatMap((one) => [one.codePointAt(0), 0])));
const npz = (arrays, level: 0 | 6 = 0) =>
  zipOf(Object.fromEntries(Object.entries(arrays).map(([key, bytes]) => [`${key}.npy`, bytes])), level);
const expected = (a = '0', b = '1') => [`${a}: 6x5 1,11,21`, `${b}: 6x5 0,10,20 6x5 2,12,22`];

async function read(path) {
  const { image: _, ...splits } = (await open(path)).dataset;
  const textOf = async (ref) => {
    const { width, height, data } = await decodeImage(sourceOf(ref));
    return `${width}x${height} ${data.subarray(-3)}`;
  };
  const lineOf = async ({ name, images }) => `${name}: ${(await Promise.all(images.map(textOf))).join(' ')}`;
  const entries = Object.entries(splits).map(async ([split, classes]) => [
    split,
    await Promise.all(classes.map(lineOf)),
  ]);
  return Object.fromEntries(await Promise.all(entries));
}

it.each([
  [{ features: images, targets: numbers }, expected()],
  [{ X: npy('<f4', [3, 3, 5, 6], first), y: letters('éaé') }, expected('a', 'é')],
  [
    { images, labels: npy('<f4', [3, 2], Float32Array.of(0, 1, 1, 0, 0, 1)), class_names: letters('pq') },
    expected('p', 'q'),
  ],
])('reads an .npz in place, compressed, in a folder and in a zip (%#)', async (arrays, unsplit) => {
  const root = writeFolder({ 'a/set.npz': npz(arrays), 'b/set.npz': npz(arrays, 6) });
  for (const path of [join(root, 'a/set.npz'), join(root, 'b'), writeZip({ 'w/set.npz': npz(arrays) })])
    expect(await read(path)).toEqual({ unsplit });
});

it('reads the last of two arrays with one key, as NumPy does', async () => {
  const zip = npz({ images, labels: numbers, labelz: letters('éaé') });
  const repeated = Buffer.from(zip.toString('latin1').replaceAll('labelz', 'labels'), 'latin1');
  const root = writeFolder({ 'set.npz': repeated });
  expect(await read(join(root, 'set.npz'))).toEqual({ unsplit: expected('a', 'é') });
});

it('takes splits from the names of files, or of keys', async () => {
  const one = npz({ images, labels: numbers });
  for (const files of [
    under('w', { 'mini-imagenet-train.npz': one, 'mini-imagenet-val.npz': one }),
    { 'all.npz': npz({ train_images: images, train_labels: numbers, x_valid: images, y_valid: numbers }) },
  ])
    expect(await read(writeFolder(files))).toEqual({ train: expected(), val: expected() });
});

it('lists the images of an .npz with no labels, to be named', async () => {
  const path = join(writeFolder({ 'q.npz': npz({ images }) }), 'q.npz');
  expect((await listImages([path])).map((ref) => sourceOf(ref).name)).toEqual(
    [0, 1, 2].map((row) => `${path}/images/${row}`),
  );
});

it.each([
  [{ a: images, b: numbers }, 'has the arrays a, b'],
  [{ images }, 'has no labels'],
  [{ images, labels: letters('ab') }, 'there are 3 images'],
  [{ images, labels: npy('|O', [3], last) }, 'numpy.array(ARRAY.tolist())'],
  [{ images: images.subarray(0, 20), labels: numbers }, /"images" in .*its header is cut short/],
  [{ features: npy('|u1', [3, 90], last), labels: numbers }, 'the shape (3, 90)'],
  [{ images: images.subarray(0, -1), labels: numbers }, 'cut short'],
])('says what is wrong with an .npz (%#)', async (arrays, message) => {
  await expect(open(writeFolder({ 'a.npz': npz(arrays) }))).rejects.toThrow(message);
});
