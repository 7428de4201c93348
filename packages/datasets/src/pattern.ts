// Classes and groups from paths, by a template such as `{label}.*.jpg` or `{label}/{group}/*`.
import { InputError } from '@fewfold/core';
import { type Example, inSplit } from './examples.js';
import { type Folder, type Warn, warnOf } from './folder.js';
import { fileAndBox } from './images/box.js';
import { unlisted } from './left-out.js';
import { cleanPath, splitNamed } from './names.js';

/** Each wildcard multiplies the ways in which a name can be tried. */
const MOST_WILDCARDS = 8;

/** Gives the fields of a path that fits the pattern. */
export function matcherOf(pattern: string): (path: string) => Record<string, string> | undefined {
  const parts = cleanPath(pattern).split(/(\{[^{}]*\}|\*+)/);
  const wildcards = parts.filter((_, i) => i % 2 === 1).map((part) => part.toLowerCase());
  const fields = wildcards.filter((part) => part.startsWith('{')).sort();
  const isSound = ['{label}', '{group}', '{group}{label}'].includes(fields.join(''));
  if (!isSound || wildcards.length > MOST_WILDCARDS || wildcards.includes('**')) {
    throw new InputError(
      `the pattern "${pattern}" must hold {label}, {group} or both, once each, and at most ${MOST_WILDCARDS} ` +
        'wildcards. A * stands for any other text within one name, as in "{label}_*.jpg" or "{label}/{group}/*".',
    );
  }
  const source = parts.map((part, i) => {
    if (i % 2 === 0) return part.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
    return part.startsWith('*') ? '[^/]*' : `(?<${part.slice(1, -1).toLowerCase()}>[^/]+)`;
  });
  const expression = new RegExp(`^${source.join('')}$`, 'i');
  return (path) => expression.exec(path)?.groups;
}

/** The examples that a pattern with a label gives. `undefined` where it fits no image. */
export function examplesByPattern(root: Folder, pattern: string, warn: Warn): Example[] | undefined {
  const tops = root.imageFolders();
  // `cats/tom/1.jpg` in a wrapping folder fits `{label}/{group}/*` from outside too, so the inside is tried first.
  if (tops.length === 1 && !root.hasOwnImages()) {
    const inside = examplesByPattern(tops[0].folder, pattern, warn);
    if (inside) return inside;
  }
  const match = matcherOf(pattern);
  const hasSplits = tops.filter(({ path }) => splitNamed(path)).length >= Math.min(2, tops.length);
  const fitting = root.imagesBelow().flatMap((image) => {
    const [top, ...rest] = image.name.split('/');
    const split = hasSplits ? splitNamed(top) : undefined;
    const fields = match(split ? rest.join('/') : image.name);
    if (!fields || (hasSplits && !split && rest.length > 0)) return [];
    return { image: { ...image, group: fields.group }, label: fields.label, split };
  });
  if (fitting.length === 0) return undefined;
  const inSplits = fitting.filter(({ split }) => split);
  const examples = inSplits.length > 0 ? inSplits : fitting;
  const unfit = unlisted(root, examples);
  warnOf(warn, unfit, `left out images of ${root.location} that do not fit "${pattern}"`);
  // Kaggle's test folder has no classes in its names, which leaves train as the whole dataset.
  const isAllTrain = examples.every(({ split }) => split === 'train');
  return isAllTrain ? inSplit(undefined, examples) : examples;
}

/** Gives each example the group that `groupOf` finds for its image's name. `undefined` where it finds none. */
export function withGroups(
  examples: Example[],
  groupOf: (name: string) => string | undefined,
): Example[] | undefined {
  const grouped = examples.map((example) => {
    const group = groupOf(fileAndBox(example.image.name).file);
    if (group === undefined) return example;
    return { ...example, image: { ...example.image, group } };
  });
  return grouped.some((example, i) => example !== examples[i]) ? grouped : undefined;
}

/** A pattern that finds classes in these file names, each with two images on average at least. */
export function proposePattern(paths: readonly string[]): string | undefined {
  const [first = ''] = paths;
  const folder = first.slice(0, first.lastIndexOf('/') + 1);
  const ending = /\.[^./]+$/.exec(first)?.[0].toLowerCase() ?? '';
  const tail = paths.every((path) => path.toLowerCase().endsWith(ending)) ? ending : '.*';
  const fitting = ['.', '_', '-', ' ']
    .flatMap((gap) => [`{label}${gap}*`, `{label}${gap}*${gap}*`, `*${gap}{label}`])
    .flatMap((name) => {
      const pattern = `${folder.replace(/[{}*]/g, '')}${name}${tail}`;
      const labels = paths.map(matcherOf(pattern)).flatMap((fields) => fields?.label ?? []);
      const { size } = new Set(labels);
      const fits = labels.length >= 0.9 * paths.length && size > 1 && size <= paths.length / 2;
      return fits && labels.some((label) => /\p{L}/u.test(label)) ? { pattern, size } : [];
    });
  return fitting.sort((a, b) => a.size - b.size)[0]?.pattern;
}
