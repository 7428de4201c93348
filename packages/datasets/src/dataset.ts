import { posix } from 'node:path';
import { groupBy, type ImageRef, InputError, listSome, memo, once, type Split } from '@fewfold/core';
import { type Example, inSplit, movedInto } from './examples.js';
import { type Warn, warnOf } from './folder.js';
import { imageFromSource } from './images/image-ref.js';
import type { ImageSource } from './images/image-source.js';
import { listsSeveralSplits, readLayout } from './layout.js';
import { ROTATED_CLASS } from './list-layouts.js';
import { byName, cleanPath, SPLITS, type SplitName, suffixesOf } from './names.js';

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

/** The names of the classes, or of the groups, of one split. */
interface Names {
  readonly split?: SplitName;
  readonly what: 'classes' | 'groups';
  readonly all: readonly string[];
}

/** Lists a dataset in any layout of docs/datasets.md. No image is decoded. */
export async function openDataset(data: string | SplitPaths, options: DatasetOptions): Promise<Dataset> {
  const { warn, pattern } = options;
  if (typeof data === 'string') return datasetOf(await readLayout(data, warn, pattern), data, options);
  const splits: Example[][] = [];
  for (const split of SPLITS) {
    const path = data[split];
    if (path !== undefined) splits.push(await readSplit(path, split, warn));
  }
  const where = Object.values(data).filter(Boolean).join(', ');
  return datasetOf(splits.flat(), where, options);
}

export function datasetOf(examples: readonly Example[], where: string, options: DatasetOptions): Dataset {
  const { warn, maxPerClass, sharesClasses } = options;
  if (examples.length === 0) throw new InputError(`the dataset ${where} lists no images.`);
  const refs = new Map<string, ImageRef>();
  const repeated: string[] = [];
  const refOf = (source: ImageSource) => {
    const known = refs.get(source.name);
    if (known) repeated.push(source.name);
    const ref = known ?? imageFromSource(source);
    refs.set(source.name, ref);
    return ref;
  };
  const classOf = ([name, members]: [string, Example[]]) => {
    const sources = members.map(({ image }) => image).sort(byName);
    const images = [...new Set(sources.map(refOf))];
    return { name, images: images.slice(0, maxPerClass) };
  };
  const splits: Record<string, Split> = {};
  const names: Names[] = [];
  for (const [split, members] of groupBy(examples, (example) => example.split)) {
    const classes = groupBy(members, ({ label }) => label);
    const groups = new Set(members.flatMap(({ image }) => image.group ?? []));
    splits[split ?? 'unsplit'] = Array.from(classes, classOf).sort(byName);
    names.push(
      { split, what: 'classes', all: [...classes.keys()] },
      { split, what: 'groups', all: [...groups] },
    );
  }
  if (!sharesClasses) warnOfShared(names, warn);
  for (const each of names) warnOfSpellings(each, warn);
  warnOf(warn, repeated, 'the dataset lists images more than once, which can inflate accuracy');
  return { ...splits, image: imageFinder(refs, where) };
}

/** One split that has a path of its own. Images are named as if the path were a split folder of one dataset. */
async function readSplit(path: string, split: SplitName, warn: Warn): Promise<Example[]> {
  const found = groupBy(await readLayout(path, warn), (example) => example.split);
  const own = found.get(split);
  // A lone split may stand for any. One that is alone only because the others are empty may not.
  if (!own && !found.has(undefined) && (found.size > 1 || listsSeveralSplits(path)))
    throw new InputError(`${path} has no ${split} split, only ${[...found.keys()].join(' and ')}.`);
  const classes = groupBy(own ?? [...found.values()].flat(), ({ label }) => label);
  return [...classes.values()].flatMap((members) => {
    const isNamed = own && members.every(({ image }) => image.name.startsWith(`${split}/`));
    return inSplit(split, isNamed ? members : movedInto(split, members));
  });
}

/** In a table that was typed or merged, `Owl` and `owl`, or `3` and `3.0`, are likely one class. */
function warnOfSpellings({ what, all }: Names, warn: Warn): void {
  const keyOf = (name: string) =>
    name
      .normalize('NFKC')
      .toLowerCase()
      .replace(/[\s\p{C}]+|(?<=^\d+)\.0+$|\.$/gu, '');
  // Single letters are left alone: in an alphabet, A and a do differ.
  const words = all.filter((name) => !/^\p{L}$/u.test(name));
  const alike = [...groupBy(words, keyOf).values()]
    .filter(({ length }) => length > 1)
    .map((group) => `"${group.join('" and "')}"`);
  warnOf(warn, alike, `names that differ only in spelling count as separate ${what}`);
}

function warnOfShared(names: readonly Names[], warn: Warn): void {
  const ordered = SPLITS.flatMap((split) => names.filter((each) => each.split === split));
  const upright = ({ all }: Names) => all.map((name) => name.replace(ROTATED_CLASS, ''));
  for (const [i, a] of ordered.entries()) {
    for (const b of ordered.slice(i + 1).filter(({ what }) => what === a.what)) {
      const theirs = new Set(upright(b));
      const shared = upright(a).filter((name) => theirs.has(name));
      const fault = `the ${a.split} and ${b.split} splits share ${a.what}`;
      warnOf(warn, shared, `${fault}, so accuracy on new ${a.what} may be overstated`);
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
