import { posix } from 'node:path';
import { groupBy, type ImageRef, InputError, listSome, memo, once, type Split } from '@fewfold/core';
import type { Classes, Layout, Warn } from './folder.js';
import { movedInto } from './images/box.js';
import { imageFromSource } from './images/image-ref.js';
import { readLayout, readWithPattern } from './layout.js';
import { ROTATED_CLASS } from './list-layouts.js';
import { byName, cleanPath, SPLITS, type SplitName, suffixesOf } from './names.js';
import { Pattern } from './pattern.js';

export interface Dataset {
  readonly train?: Split;
  readonly val?: Split;
  readonly test?: Split;
  /** Classes that come with no splits. The caller divides them. */
  readonly unsplit?: Split;
  /** The image that an episode file, or `sourceOf(ref).name`, calls `path`. `maxPerClass` hides none from it. */
  image(path: string): ImageRef;
}

export interface DatasetOptions {
  warn(message: string): void;
  /** Keeps the first images of each class, by name. */
  readonly maxPerClass?: number;
  /** The splits are meant to hold other images of the same classes, so that is not warned of. */
  readonly sharesClasses?: boolean;
  /** Takes classes and groups from the images' paths, if it fits any of them. */
  readonly pattern?: string;
}

type SplitPaths = Readonly<Partial<Record<SplitName, string>>>;

/** Lists a dataset in any layout of docs/datasets.md. No image is decoded. */
export async function openDataset(data: string | SplitPaths, options: DatasetOptions): Promise<Dataset> {
  const { warn } = options;
  const pattern = options.pattern === undefined ? undefined : new Pattern(options.pattern);
  const layout =
    typeof data === 'string' ? await readLayout(data, warn, pattern) : await readSplitPaths(data, warn);
  const where = typeof data === 'string' ? data : Object.values(data).filter(Boolean).join(', ');
  return datasetOf(layout, where, options);
}

/** Whether the pattern fits any image of the dataset. */
export async function fitsPattern(path: string, template: string): Promise<boolean> {
  return (await readWithPattern(path, new Pattern(template), () => {})) !== undefined;
}

export function datasetOf(layout: Layout, where: string, options: DatasetOptions): Dataset {
  const { warn, maxPerClass, sharesClasses } = options;
  const refs = new Map<string, ImageRef>();
  const repeated = new Set<string>();
  const toSplit = (classes: Classes): Split =>
    Array.from(classes, ([name, sources]) => {
      const images: ImageRef[] = [];
      for (const source of sources.sort(byName)) {
        const known = refs.get(source.name);
        const ref = known ?? imageFromSource(source);
        if (known) repeated.add(source.name);
        else refs.set(source.name, ref);
        if (ref !== images.at(-1)) images.push(ref);
      }
      return { name, images: images.slice(0, maxPerClass) };
    }).sort(byName);

  const filled = Object.entries(layout).filter(([, classes]) => classes.size > 0);
  if (filled.length === 0) throw new InputError(`the dataset ${where} lists no images.`);
  const splits = Object.fromEntries(filled.map(([split, classes]) => [split, toSplit(classes)]));
  if (!sharesClasses) warnOfShared(layout, warn);
  for (const [, classes] of filled) {
    warnOfSpellings([...classes.keys()], 'classes', warn);
    warnOfSpellings([...groupsIn(classes)], 'groups', warn);
  }
  if (repeated.size > 0) {
    warn(
      `the dataset lists images more than once, which can inflate accuracy: ${listSome([...repeated], 3)}.`,
    );
  }
  return { ...splits, image: imageFinder(refs, where) };
}

/** Images are named as if each path were a split folder of one dataset. */
async function readSplitPaths(paths: SplitPaths, warn: Warn): Promise<Layout> {
  const layout: Layout = {};
  for (const split of SPLITS) {
    const path = paths[split];
    if (path === undefined) continue;
    const found = await readLayout(path, warn);
    const classes = found[split] ?? (Object.keys(found).length === 1 ? Object.values(found)[0] : undefined);
    if (!classes)
      throw new InputError(`${path} has no ${split} split, only ${Object.keys(found).join(' and ')}.`);
    for (const [name, sources] of classes) {
      const isNamed = found[split] && sources.every((source) => source.name.startsWith(`${split}/`));
      if (!isNamed) classes.set(name, movedInto(split, sources));
    }
    layout[split] = classes;
  }
  return layout;
}

/** In a table that was typed or merged, `Owl` and `owl`, or `3` and `3.0`, are likely one class. */
function warnOfSpellings(names: readonly string[], what: string, warn: Warn): void {
  const keyOf = (name: string) =>
    name
      .normalize('NFKC')
      .toLowerCase()
      .replace(/[\s\p{C}]+|(?<=^\d+)\.0+$|\.$/gu, '');
  // Single letters are left alone: in an alphabet, A and a do differ.
  const words = names.filter((name) => !/^\p{L}$/u.test(name));
  const alike = [...groupBy(words, keyOf).values()]
    .filter(({ length }) => length > 1)
    .map((group) => `"${group.join('" and "')}"`);
  if (alike.length > 0)
    warn(`names that differ only in spelling count as separate ${what}: ${listSome(alike, 3)}.`);
}

function groupsIn(classes: Classes = new Map()): Set<string> {
  return new Set([...classes.values()].flat().flatMap(({ group }) => group ?? []));
}

function warnOfShared(layout: Layout, warn: Warn): void {
  const splits = SPLITS.map((split) => ({
    split,
    classes: new Set(Array.from(layout[split]?.keys() ?? [], (name) => name.replace(ROTATED_CLASS, ''))),
    groups: groupsIn(layout[split]),
  }));
  for (const [a, b] of splits.flatMap((first, i) => splits.slice(i + 1).map((second) => [first, second]))) {
    for (const what of ['classes', 'groups'] as const) {
      const shared = [...a[what]].filter((name) => b[what].has(name));
      if (shared.length === 0) continue;
      warn(
        `the ${a.split} and ${b.split} splits share ${what}, so accuracy on new ${what} may be overstated: ` +
          `${listSome(shared, 5)}.`,
      );
    }
  }
}

/** A path may also start above the dataset's root, or below it, as long as it fits one image only. */
function imageFinder(refs: ReadonlyMap<string, ImageRef>, where: string): Dataset['image'] {
  const namesByEnd = once(() => {
    const names = new Map<string, string[]>();
    for (const name of refs.keys()) {
      for (const end of suffixesOf(name)) memo(names, end, () => []).push(name);
    }
    return names;
  });
  return (path) => {
    const exact = refs.get(path);
    if (exact) return exact;
    const clean = cleanPath(path);
    const whole = suffixesOf(clean).find((name) => refs.has(name));
    const names = whole ? [whole] : (namesByEnd().get(clean) ?? []);
    if (names.length === 1) return refs.get(names[0]) as ImageRef;
    if (names.length > 1)
      throw new InputError(`"${path}" could be any of ${listSome(names, 3)}. Give the whole path.`);
    const [example] = namesByEnd().get(posix.basename(clean)) ?? refs.keys();
    throw new InputError(`the dataset ${where} has no image "${path}". Its paths look like "${example}".`);
  };
}
