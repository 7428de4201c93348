import { imageFromSource, sourceOf } from '@fewfold/datasets';
import { expect, it } from 'vitest';
import { jobsOf } from '../workers.js';
import { Decoder, decodeImage } from './decode.js';
import { cut } from './raster.js';
import { fixture } from './testing.js';

const boxOf = (whole, box) => ({ ...whole, box, whole });

it('cuts a box from the upright image, whatever `orient` says', async () => {
  const whole = fixture('exif-6.jpg');
  const expected = cut(await decodeImage(whole), { left: 1, top: 2, width: 4, height: 7 });
  for (const orient of [true, false])
    expect(await decodeImage(boxOf(whole, [1, 2, 5, 9]), { orient })).toEqual(expected);
});

it('reads an image once for all its boxes, though they are asked for class by class', async () => {
  let reads = 0;
  const { bytes } = fixture('rgb.png');
  const wholes = ['a', 'b', 'c'].map((name) => ({
    kind: 'bytes',
    name,
    get bytes() {
      reads++;
      return bytes;
    },
  }));
  const boxes = [1, 2, 3, 4].flatMap((side) =>
    wholes.map((whole) => imageFromSource(boxOf(whole, [0, 0, side, side]))),
  );
  reads = 0;
  await decodeImage(wholes[0]);
  const perDecode = reads;
  reads = 0;
  for (const job of jobsOf(boxes, 2)) {
    let decoder: Decoder | undefined;
    for (const box of job) {
      decoder = new Decoder(sourceOf(box), decoder);
      await decoder.full({});
    }
  }
  expect(reads).toBe(3 * perDecode);
});
