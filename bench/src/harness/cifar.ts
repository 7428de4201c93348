import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Config, Split } from '@fewfold/core';
import { openDataset, readSource, sourceOf } from '@fewfold/datasets';
import { shared } from './environment.js';

type SplitName = 'train' | 'val' | 'test';

export async function cifarSplit(name: SplitName): Promise<Split> {
  return (await openDataset(shared('data/cifar-fs.zip'), { warn() {} }))[name] ?? [];
}

export function writeWithFolder(path: string, content: Uint8Array | string): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

/** Writes the first images of each class of the named splits as folders, which is what PyTorch's loader reads. */
export async function unpackCifar(
  folder: string,
  perClass: Partial<Record<SplitName, number>>,
): Promise<string> {
  for (const [split, count] of Object.entries(perClass)) {
    for (const { images } of await cifarSplit(split as SplitName)) {
      for (const source of images.slice(0, count).map(sourceOf))
        writeWithFolder(join(folder, source.name), readSource(source));
    }
  }
  return folder;
}

/** A configuration with its model paths made absolute, so that it can be amended and written elsewhere. */
export function portableConfig(path: string): Config {
  const isPath = (key: string) => ['data', 'path', 'head', 'probe'].includes(key);
  return JSON.parse(readFileSync(path, 'utf8'), (key, value) =>
    isPath(key) ? join(dirname(path), value) : value,
  );
}
