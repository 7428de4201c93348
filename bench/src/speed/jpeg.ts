// From a JPEG file to DINOv2's input. Accuracy is the cosine to Pillow's tensor, and a full decode must equal it.
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { loadPixels, planPreprocess } from '@fewfold/vision';
import { agreement, readRows } from '../harness/agreement.js';
import { writeWithFolder } from '../harness/cifar.js';
import { grocerySplit, jpegOf } from '../harness/jpegs.js';
import { type Contest, type Row, timed } from '../harness/row.js';

const CASES = [
  { width: 500, height: 375, count: 500, decode: 'full' },
  { width: 1600, height: 1200, count: 80, decode: 'full' },
  { width: 4000, height: 3000, count: 12, decode: 'full' },
  { width: 4000, height: 3000, count: 12, decode: 'full', orientation: 6 },
  { width: 4000, height: 3000, count: 12, decode: 'reduced' },
] as const;

export const row: Row = async ({ scratch, peer }) => {
  const [{ images }] = await grocerySplit('train');
  const contests: Contest[] = [];
  for (const [i, { width, height, count, decode, ...exif }] of CASES.entries()) {
    const orientation = 'orientation' in exif ? exif.orientation : undefined;
    const bytes = await jpegOf(images[0], width, height, orientation);
    const [path, tensor] = [writeWithFolder(join(scratch, `${i}.jpg`), bytes), join(scratch, `${i}.bin`)];
    await peer('photos.py', 'tensor', path, tensor);
    const [expected] = readRows(tensor, 1, 3 * 224 * 224);
    const plan = planPreprocess({ preset: 'dinov2', decode });
    const load = () => loadPixels({ kind: 'file', name: path, path }, plan);
    const about = [
      `${Math.round(bytes.length / 1000)} kB`,
      `${decode} decode`,
      orientation && 'turned by EXIF',
    ];
    contests.push({
      work: `${count} JPEGs of ${width}x${height} to tensors, one thread (${about.filter(Boolean).join(', ')})`,
      ours: {
        name: 'fewfold',
        async run() {
          const pixels = await load();
          if (decode === 'full' && !isDeepStrictEqual(pixels, expected))
            throw new Error(`the pixels of ${width}x${height} differ from Pillow's`);
          const { seconds } = await timed(async () => {
            for (let done = 0; done < count; done++) await load();
          });
          return { seconds, accuracy: agreement([pixels], [expected]) };
        },
      },
      peers: [
        {
          name: 'Pillow and torchvision',
          run: () => peer('photos.py', 'tensor', path, tensor, '--repeat', count),
        },
      ],
    });
  }
  return contests;
};
