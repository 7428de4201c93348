// From photo files to DINOv2-small's class tokens, with a cold cache. Each side's time includes loading its model,
// but not downloading it, nor building our graph.
import { dirname, join } from 'node:path';
import { init } from '@fewfold/app';
import { argmax, chunks, meanOf, silentReporter, similarity, type Vector } from '@fewfold/core';
import { readSource, sourceOf } from '@fewfold/datasets';
import { Cache, hubModel } from '@fewfold/vision';
import { agreement, readRows } from '../harness/agreement.js';
import { writeWithFolder } from '../harness/cifar.js';
import { inOwnProcess } from '../harness/job.js';
import { grocerySplit, jpegOf } from '../harness/jpegs.js';
import type { Row, Side } from '../harness/row.js';

const WIDTH = 384;
/** Of each product: this many support photos from `train`, and then as many queries from `test`. */
const SHOT = 2;
const LARGE = 24;

interface Task {
  readonly data: string;
  readonly count: number;
  judge(embeddings: Vector[]): number;
}

export const row: Row = async ({ scratch, threads, peer }) => {
  const [cacheDir, out] = ['cache', 'embeddings.npy'].map((name) => join(scratch, name));
  const [train, test] = [await grocerySplit('train'), await grocerySplit('test')];
  // Numbered, so that both sides list them in this order.
  const save = (folder: string, product: number, photo: number, bytes: Uint8Array) =>
    writeWithFolder(join(scratch, folder, `${100 + product}`, `${100 + photo}.jpg`), bytes);
  for (const [product, { images }] of train.entries()) {
    const photos = [...images.slice(0, SHOT), ...test[product].images.slice(0, SHOT)];
    for (const [i, photo] of photos.entries()) save('small', product, i, readSource(sourceOf(photo)));
    if (product < LARGE) save('large', product, 0, await jpegOf(images[0], 4000, 3000));
  }
  const small: Task = {
    data: join(scratch, 'small'),
    count: 2 * SHOT * train.length,
    judge: centroidAccuracy,
  };

  const prepare = async (int8: boolean) => {
    const config = join(scratch, `int8-${int8}.json`);
    const { path, revision = 'main' } = (await init({ support: small.data, config, cacheDir, int8 })).encoder;
    return {
      config,
      weights: dirname(await hubModel(path, revision, join(cacheDir, 'hub'), silentReporter)),
    };
  };
  const [float32, int8] = [await prepare(false), await prepare(true)];
  const judged = (name: string, { count, judge }: Task, embed: Side['run']): Side => ({
    name,
    run: async () => ({ seconds: (await embed()).seconds, accuracy: judge(readRows(out, count, WIDTH)) }),
  });
  const ours = (name: string, { config }: typeof int8, task: Task) =>
    judged(name, task, () => {
      new Cache(cacheDir, console.warn).clear();
      return inOwnProcess('embed', { config, data: task.data, cacheDir, threads, out });
    });
  const embedInPython = (data: string) => peer('photos.py', 'embed', data, out, '--model', float32.weights);
  const theirs = (task: Task) => judged('transformers', task, () => embedInPython(task.data));

  await embedInPython(join(scratch, 'large'));
  const expected = readRows(out, LARGE, WIDTH);
  const large: Task = {
    data: join(scratch, 'large'),
    count: LARGE,
    judge: (found) => agreement(found, expected),
  };
  return [
    {
      work: `${small.count} grocery photos of 348 pixels to DINOv2 embeddings (${SHOT}-shot accuracy)`,
      ours: ours('fewfold, `init --int8`', int8, small),
      peers: [theirs(small), ours('fewfold, `init`', float32, small)],
    },
    {
      work: `${LARGE} photos of 12 megapixels to DINOv2 embeddings (cosine to transformers')`,
      ours: ours('fewfold, `init`', float32, large),
      peers: [theirs(large), ours('fewfold, `init --int8`', int8, large)],
    },
  ];
};

function centroidAccuracy(embeddings: Vector[]): number {
  const classes = chunks(embeddings, 2 * SHOT);
  const centroids = classes.map((photos) => meanOf(photos.slice(0, SHOT)));
  const hits = classes.flatMap((photos, label) =>
    photos
      .slice(SHOT)
      .filter((query) => argmax(similarity([query], centroids, { distance: 'cosine' }), 0) === label),
  );
  return hits.length / (SHOT * classes.length);
}
