import { readdirSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { type ImageRef, InputError, type Split } from '@fewfold/core';
import { imageFromFile, imageFromSource } from '../image-ref.js';
import type { ImageSource } from '../image-source.js';
import { listZip } from './zip-directory.js';

export interface Dataset {
  readonly train?: Split;
  readonly val?: Split;
  readonly test?: Split;
  /** Class folders with no splits. The caller divides them. */
  readonly unsplit?: Split;
  /** The image that an episode file, or `sourceOf(ref).name`, calls `path`. */
  image(path: string): ImageRef;
}

export interface DatasetOptions {
  warn(message: string): void;
  readonly maxPerClass?: number;
}

export async function openDataset(
  data: string | { train?: string; val?: string; test?: string },
  { maxPerClass }: DatasetOptions,
): Promise<Dataset> {
  const sources =
    typeof data === 'string'
      ? list(data)
      : Object.entries(data).flatMap(([split, path]) =>
          list(path).map((source) => ({ ...source, name: `${split}/${source.name}` })),
        );
  const refs = new Map<string, ImageRef>();
  const splits: Record<string, Map<string, ImageRef[]>> = {};
  for (const source of sources) {
    const ref = imageFromSource(source);
    refs.set(source.name, ref);
    const [, split = 'unsplit', name] =
      /^(?:(train|val|test)\/)?(.*)$/s.exec(posix.dirname(source.name)) ?? [];
    splits[split] ??= new Map();
    if (!splits[split].get(name)?.push(ref)) splits[split].set(name, [ref]);
  }
  const classesOf = (classes: Map<string, ImageRef[]>) =>
    [...classes.keys()].sort().map((name) => ({ name, images: classes.get(name)?.slice(0, maxPerClass) }));
  return {
    ...Object.fromEntries(Object.entries(splits).map(([split, classes]) => [split, classesOf(classes)])),
    image(path) {
      const ref = refs.get(path);
      if (!ref) throw new InputError(`the dataset has no image "${path}".`);
      return ref;
    },
  };
}

export async function listImages(paths: readonly string[]): Promise<ImageRef[]> {
  return paths.flatMap((path) =>
    statSync(path).isDirectory()
      ? list(path).map(({ name }) => imageFromFile(join(path, name)))
      : [imageFromFile(path)],
  );
}

function list(path: string): ImageSource[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new InputError(`there is no dataset at ${path}. Check the path.`);
  const sources: ImageSource[] = stats.isDirectory()
    ? readdirSync(path, { recursive: true, encoding: 'utf8' }).map((name) => ({
        kind: 'file',
        name,
        path: join(path, name),
      }))
    : listZip(path);
  return sources
    .filter(({ name }) => /\.(png|jpe?g)$/i.test(name))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}
