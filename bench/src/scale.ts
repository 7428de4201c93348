// How time and memory grow with images, episodes and classes, for docs/speed.md. All with `conv4`.
// Usage: FEWFOLD_SHARED=FOLDER npm run bench:scale
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { bundle, loadBundle } from '@fewfold/app';
import { flatten } from '@fewfold/core';
import { imageFromBytes, readSource, sourceOf } from '@fewfold/datasets';
import sharp from 'sharp';
import { compose } from '../../packages/app/dist/compose.js';
import { openWorkspace } from '../../packages/app/dist/workspace/workspace.js';
import { cifarSplit, portableConfig, writeWithFolder } from './harness/cifar.js';
import { hardware, runMain, shared, withBench } from './harness/environment.js';
import { inOwnProcess } from './harness/job.js';
import { type Measurement, timed } from './harness/row.js';
import { duration, markdownTable, median } from './harness/table.js';

await runMain(() =>
  withBench(availableParallelism(), async ({ scratch }) => {
    const { data: _, ...models } = portableConfig(shared('models/cifar-fs/adapters.json'));
    const config = writeWithFolder(join(scratch, 'adapters.json'), JSON.stringify(models));
    const pngs = flatten((await cifarSplit('test')).map(({ images }) => images)).map((image) =>
      readSource(sourceOf(image)),
    );
    // Bytes after a PNG's end change no pixel, and make each copy a new image to the cache.
    const copy = (i: number) => Buffer.concat([pngs[i % pngs.length], Buffer.from(`${i}`)]);
    const writeClasses = (folder: string, count: number, perClass: number): string => {
      for (let i = 0; i < count; i++)
        writeWithFolder(join(folder, `class-${Math.floor(i / perClass)}`, `${i}.png`), copy(i));
      return folder;
    };
    const rows: string[][] = [];
    const note = (work: string, { seconds, peakBytes }: Measurement): void => {
      rows.push([work, duration(seconds), peakBytes ? `${Math.round(peakBytes / 1e6)} MB` : '']);
    };

    for (const count of [12_000, 120_000]) {
      const options = { config, data: join(scratch, `${count}`), cacheDir: join(scratch, `cache-${count}`) };
      writeClasses(join(options.data, 'test'), count, 600);
      const images = `${count.toLocaleString('en')} images`;
      note(`\`embed\`, ${images}, cold`, await inOwnProcess('embed', { ...options, encoder: 'conv4' }));
      for (const episodes of count === 12_000 ? [10_000, 100_000, 1_000_000] : [10_000]) {
        const measured = await inOwnProcess('compare', {
          ...options,
          baseline: 'protonet',
          with: [],
          episodes,
        });
        note(`\`compare\`, ${images}, warm, ${episodes.toLocaleString('en')} episodes`, measured);
      }
    }

    const options = { config, cacheDir: join(scratch, 'cache-12000') };
    const out = join(scratch, 'thousand.fewfold');
    await bundle({
      ...options,
      scorer: 'protonet',
      support: writeClasses(join(scratch, 'support'), 5000, 5),
      out,
    });
    const { seconds, result: classifier } = await timed(() => loadBundle(out));
    note('`loadBundle`, ProtoNet, 1,000 classes of 5 images', { seconds });
    const stores = { embeddings: () => ({ readOnly: true, read: () => [], add() {}, flush() {} }) };
    const workspace = { ...(await openWorkspace(options)), plugins: [] };
    const encoder = await (await compose({ ...workspace, stores }, workspace)).models.encoder('conv4');
    const grain = { type: 'gaussian', mean: 128, sigma: 8 } as const;
    const texture = sharp({
      create: { width: 4000, height: 3000, channels: 3, background: 'grey', noise: grain },
    });
    const picture = await sharp(pngs[0])
      .resize(4000, 3000, { fit: 'fill' })
      .png({ compressionLevel: 0 })
      .toBuffer();
    const photo = await texture
      .composite([{ input: picture, blend: 'overlay' }])
      .jpeg({ quality: 90 })
      .toBuffer();
    const inTurns = async (count: number, calls: Record<string, (i: number) => Promise<unknown>>) => {
      const entries = Object.entries(calls).map(([work, call]) => ({ work, call, times: [] as number[] }));
      for (let i = 0; i < count; i++) {
        for (const { call, times } of entries) times.push((await timed(() => call(i))).seconds);
      }
      for (const { work, times } of entries) note(`${work}, median of ${count}`, { seconds: median(times) });
    };
    await inTurns(2000, {
      'One 32x32 query to it': (i) => classifier.classify(copy(20_000 + i)),
      'Decoding and embedding that query alone': (i) => encoder.borrow([imageFromBytes(copy(20_000 + i))]),
    });
    await inTurns(15, {
      [`One 12-megapixel JPEG (${(photo.length / 1e6).toFixed(1)} MB) to it`]: () =>
        classifier.classify(photo),
    });
    console.log(`${markdownTable(['Work', 'Time', 'Peak memory'], rows)}\n\n${hardware()}.`);
  }),
);
