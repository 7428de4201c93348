// Classes and groups from paths, by a template such as `{label}.*.jpg` or `{label}/{group}/*`.
import { InputError, listSome, memo } from '@fewfold/core';
import { type Folder, hasImages, imagesBelow, type Layout, type Warn, withoutWrapper } from './folder.js';
import { fileAndBox } from './images/box.js';
import type { ImageSource } from './images/image-source.js';
import { cleanPath, splitNamed } from './names.js';

/** Each wildcard multiplies the ways in which a name can be tried. */
const MOST_WILDCARDS = 8;

export class Pattern {
  readonly hasLabel: boolean;
  readonly #expression: RegExp;

  constructor(readonly template: string) {
    const parts = cleanPath(template).split(/(\{[^{}]*\}|\*+)/);
    const wildcards = parts.filter((_, i) => i % 2 === 1).map((part) => part.toLowerCase());
    const fields = wildcards.filter((part) => part.startsWith('{'));
    const isSound =
      fields.length > 0 &&
      new Set(fields).size === fields.length &&
      fields.every((field) => field === '{label}' || field === '{group}');
    if (!isSound || wildcards.length > MOST_WILDCARDS || wildcards.includes('**')) {
      throw new InputError(
        `the pattern "${template}" must hold {label}, {group} or both, once each, and at most ${MOST_WILDCARDS} ` +
          'wildcards. A * stands for any other text within one name, as in "{label}_*.jpg" or "{label}/{group}/*".',
      );
    }
    const source = parts.map((part, i) => {
      if (i % 2 === 0) return part.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
      return part.startsWith('*') ? '[^/]*' : `(?<${part.slice(1, -1).toLowerCase()}>[^/]+)`;
    });
    this.hasLabel = fields.includes('{label}');
    this.#expression = new RegExp(`^${source.join('')}$`, 'i');
  }

  match(path: string): { label: string; group?: string } | undefined {
    return this.#expression.exec(path)?.groups as { label: string; group?: string } | undefined;
  }
}

/** The layout that a pattern with a label gives. `undefined` where it fits no image. */
export function layoutByPattern(outer: Folder, pattern: Pattern, warn: Warn): Layout | undefined {
  // `cats/tom/1.jpg` in a wrapping folder fits `{label}/{group}/*` from outside too, so the inside is tried first.
  for (const root of withoutWrapper(outer).toReversed()) {
    const tops = [...root.folders].filter(([, folder]) => hasImages(folder)).map(([name]) => name);
    const hasSplits = tops.filter(splitNamed).length >= Math.min(2, tops.length);
    const layout: Layout = {};
    const unfit: string[] = [];
    for (const image of imagesBelow(root)) {
      const [top, ...rest] = image.name.split('/');
      const split = hasSplits ? splitNamed(top) : undefined;
      const fields = pattern.match(split ? rest.join('/') : image.name);
      if (!fields || (hasSplits && !split && rest.length > 0)) unfit.push(image.name);
      else {
        const classes = layout[split ?? 'unsplit'] ?? new Map();
        layout[split ?? 'unsplit'] = classes;
        memo(classes, fields.label, (): ImageSource[] => []).push({ ...image, group: fields.group });
      }
    }
    const { unsplit, ...splits } = layout;
    const { length } = Object.keys(splits);
    if (!unsplit && length === 0) continue;
    if (length > 0) unfit.push(...[...(unsplit?.values() ?? [])].flat().map(({ name }) => name));
    if (unfit.length > 0)
      warn(
        `left out images of ${root.location} that do not fit "${pattern.template}": ${listSome(unfit, 3)}.`,
      );
    // Kaggle's test folder has no classes in its names, which leaves train as the whole dataset.
    return length === 0 || (length === 1 && splits.train) ? { unsplit: splits.train ?? unsplit } : splits;
  }
  return undefined;
}

/** Gives each image of a layout the group that `groupOf` finds for its name. Says whether it found any. */
export function addGroups(layout: Layout, groupOf: (name: string) => string | undefined): boolean {
  let isGrouped = false;
  for (const sources of Object.values(layout).flatMap((classes) => [...classes.values()])) {
    for (const [i, source] of sources.entries()) {
      const group = groupOf(fileAndBox(source.name).file);
      if (group !== undefined) sources[i] = { ...source, group };
      isGrouped ||= group !== undefined;
    }
  }
  return isGrouped;
}

/** A template that finds classes in these file names, each with two images on average at least. */
export function proposePattern(paths: readonly string[]): string | undefined {
  const [first = ''] = paths;
  const folder = first.slice(0, first.lastIndexOf('/') + 1);
  const ending = /\.[^./]+$/.exec(first)?.[0].toLowerCase() ?? '';
  const tail = paths.every((path) => path.toLowerCase().endsWith(ending)) ? ending : '.*';
  const fitting = ['.', '_', '-', ' ']
    .flatMap((gap) => [`{label}${gap}*`, `{label}${gap}*${gap}*`, `*${gap}{label}`])
    .flatMap((name) => {
      const pattern = new Pattern(`${folder.replace(/[{}*]/g, '')}${name}${tail}`);
      const labels = paths.flatMap((path) => pattern.match(path)?.label ?? []);
      const { size } = new Set(labels);
      const fits = labels.length >= 0.9 * paths.length && size > 1 && size <= paths.length / 2;
      return fits && labels.some((label) => /\p{L}/u.test(label)) ? { pattern, size } : [];
    });
  return fitting.sort((a, b) => a.size - b.size)[0]?.pattern.template;
}
