import { basename, join } from 'node:path';
import { bundle, init } from '@fewfold/app';
import type { Split } from '@fewfold/core';
import { openDataset, readSource, sourceOf } from '@fewfold/datasets';
import { cifarSplit, writeWithFolder } from '../harness/cifar.js';
import { shared } from '../harness/environment.js';
import type { Bench } from '../harness/row.js';

/** From the default model to one so small that HTTP costs as much as it does. `images` take a few seconds. */
export const SUBJECTS = {
  dinov2: { title: 'DINOv2-small, photos', data: grocery, encoder: undefined, images: 96 },
  resnet18: { title: 'ResNet-18, photos', data: grocery, encoder: 'resnet18', images: 1500 },
  conv4: { title: 'Conv4, 32x32 PNGs', data: cifar, encoder: 'conv4', images: 4000 },
};

const [WAY, SHOT] = [5, 2];
const PREPROCESS = {
  resize: [32, 32],
  mean: [0.5071, 0.4865, 0.4409],
  std: [0.2673, 0.2564, 0.2762],
} as const;

export interface Prepared {
  readonly bundle: string;
  readonly files: readonly string[];
}

/** Makes a subject's bundle, and writes its images as files. */
export async function prepare(name: keyof typeof SUBJECTS, { scratch, threads }: Bench): Promise<Prepared> {
  const { data, encoder, images } = SUBJECTS[name];
  const path = (...parts: string[]) => join(scratch, name, ...parts);
  const classes = await data();
  for (const [label, each] of classes.slice(0, WAY).entries()) {
    for (const source of each.images.slice(0, SHOT).map(sourceOf))
      writeWithFolder(path('support', `${label}`, basename(source.name)), readSource(source));
  }
  const all = classes.flatMap((each) => each.images.map(sourceOf));
  const files = Array.from({ length: images }, (_, i) => {
    const source = all[i % all.length];
    return writeWithFolder(path('images', `${i}-${basename(source.name)}`), readSource(source));
  });
  const options = { config: path('adapters.json'), support: path('support'), threads };
  const own = encoder && { encoder: shared(`models/cifar-fs/${encoder}.onnx`), preprocess: PREPROCESS };
  await init({ ...options, ...own });
  return { bundle: (await bundle({ ...options, scorer: 'centroid', out: path('bundle') })).out, files };
}

async function grocery(): Promise<Split> {
  return (await openDataset(shared('data/grocery.zip'), { warn() {} })).test ?? [];
}

function cifar(): Promise<Split> {
  return cifarSplit('test');
}
