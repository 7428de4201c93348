// Lists 100,000 boxes from one COCO file, and checks the time and memory that it takes against their targets.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createRandom } from '@fewfold/core';
import { openDataset } from '@fewfold/datasets';
import { encodePng } from '@fewfold/vision';
import { hardware, runMain, withBench } from './harness/environment.js';
import { timed } from './harness/row.js';
import { duration, markdownTable } from './harness/table.js';

const [IMAGES, BOXES, CLASSES] = [20_000, 100_000, 80];
const [WIDTH, HEIGHT] = [640, 480];
const [MOST_SECONDS, MOST_BYTES] = [10, 1e9];

/** As in COCO itself, each box comes with an outline, which is most of the file. */
async function writeCoco(folder: string): Promise<void> {
  const random = createRandom(0, 'boxes');
  const png = await encodePng({
    width: WIDTH,
    height: HEIGHT,
    channels: 1,
    data: new Uint8Array(WIDTH * HEIGHT),
  });
  mkdirSync(join(folder, 'images'));
  const images = Array.from({ length: IMAGES }, (_, id) => ({
    id,
    file_name: `${id}.png`,
    width: WIDTH,
    height: HEIGHT,
  }));
  for (const { file_name: name } of images) writeFileSync(join(folder, 'images', name), png);
  const pixel = (most: number) => random.int(100 * most) / 100;
  const annotations = Array.from({ length: BOXES }, (_, id) =>
    JSON.stringify({
      id,
      image_id: id % IMAGES,
      category_id: random.int(CLASSES),
      bbox: [pixel(WIDTH / 2), pixel(HEIGHT / 2), 8 + pixel(200), 8 + pixel(200)],
      segmentation: [Array.from({ length: 48 }, () => pixel(HEIGHT))],
      iscrowd: 0,
    }),
  );
  const categories = Array.from({ length: CLASSES }, (_, id) => ({ id, name: `class ${id}` }));
  const head = JSON.stringify({ images, categories }).slice(0, -1);
  writeFileSync(join(folder, 'instances.json'), `${head},"annotations":[${annotations}]}`);
}

await runMain(() =>
  withBench(1, async ({ scratch }) => {
    await writeCoco(scratch);
    const { seconds, result } = await timed(() => openDataset(scratch, { warn: console.error }));
    const listed = (result.unsplit ?? []).reduce((sum, { images }) => sum + images.length, 0);
    // The peak includes making the file, so it is an upper bound.
    const bytes = 1024 * process.resourceUsage().maxRSS;
    const isMet = listed === BOXES && seconds <= MOST_SECONDS && bytes <= MOST_BYTES;
    const row = [`${listed}`, duration(seconds), `${Math.round(bytes / 1e6)} MB`, isMet ? 'met' : 'missed'];
    console.log(
      `${hardware()}\n\n${markdownTable(['Boxes', 'Time', 'Peak memory', 'Target: 10 s and 1 GB'], [row])}`,
    );
    if (!isMet) process.exitCode = 1;
  }),
);
