import type { ImageClass, ImageRef, Split, SupportSet, Task, TaskShape } from '../contracts.js';
import { InputError, listSome, UnsupportedTaskError } from '../errors.js';
import type { Random } from '../numeric/random.js';
import { dirichletCounts } from './dirichlet.js';
import { canSeparate, drawByGroup, groupSizes, hasGroups } from './grouped.js';

/** One task with its answers. The outer index of each list is the class. */
export interface Episode {
  readonly classes: readonly string[];
  readonly support: readonly (readonly ImageRef[])[];
  readonly queries: readonly (readonly ImageRef[])[];
}

/** Chance alone does not fail this often in a row, unless hardly any episode keeps the groups apart. */
const MOST_TRIES = 500;

/** Draws episodes one at a time, so that their number costs no memory. No group gives both support and queries. */
export function* sampleEpisodes(
  split: Split,
  { way, shot, query, dirichlet }: TaskShape,
  count: number,
  random: Random,
): Generator<Episode> {
  const draw = episodeDrawer(split, random);
  const [shots, balanced] = [shot, query].map((size) => new Array<number>(way).fill(size));
  const plan = (): EpisodePlan => {
    const classes = random.sample(split.length, way).map((index) => split[index]);
    if (!dirichlet) return { classes, shots, queries: balanced };
    const spare = classes.map(({ images }) => images.length - shot);
    return { classes, shots, queries: dirichletCounts(dirichlet, way * query, spare, random) };
  };
  for (let episode = 0; episode < count; episode++) yield draw(plan);
}

/** An episode's classes, and how many support images and queries each is to have. */
export interface EpisodePlan {
  readonly classes: Split;
  readonly shots: readonly number[];
  readonly queries: readonly number[];
}

/** Draws the images of planned episodes. Where the groups do not allow a plan, it asks for another. */
export function episodeDrawer(split: Split, random: Random): (plan: () => EpisodePlan) => Episode {
  const draw = hasGroups(split) ? drawByGroup : drawImages;
  return (plan) => {
    for (let tries = 0; tries < MOST_TRIES; tries++) {
      const { classes, shots, queries } = plan();
      const drawn = draw(classes, shots, queries, random);
      if (drawn) return { classes: classes.map(({ name }) => name), ...drawn };
    }
    throw new UnsupportedTaskError(
      'there are too few groups to take the support images from some and the queries from others. ' +
        'Lower --query, --shot or --way, or add images of more groups.',
    );
  };
}

function drawImages(classes: Split, shots: readonly number[], counts: readonly number[], random: Random) {
  const support: ImageRef[][] = [];
  const queries: ImageRef[][] = [];
  for (let label = 0; label < classes.length; label++) {
    const { images } = classes[label];
    const drawn = random.sample(images.length, shots[label] + counts[label]);
    support.push(pick(images, drawn, 0, shots[label]));
    queries.push(pick(images, drawn, shots[label]));
  }
  return { support, queries };
}

/** The items at `places.slice(from, to)`. */
export function pick<T>(items: readonly T[], places: readonly number[], from = 0, to = places.length): T[] {
  const picked = new Array<T>(to - from);
  for (let i = from; i < to; i++) picked[i - from] = items[places[i]];
  return picked;
}

/** The classes that have enough images for the task. The others are named, and too few is an error. */
export function usableClasses(
  split: Split,
  splitName: string,
  { way, shot, query }: TaskShape,
  warn: (message: string) => void,
): Split {
  if (split.length < way) {
    throw new InputError(
      `a ${way}-way task needs ${way} ${splitName} classes, and there are ${split.length}. Lower --way, or ` +
        'use "fewfold evaluate", which keeps every class and holds out images.',
    );
  }
  const isGrouped = hasGroups(split);
  const isUsable = (each: ImageClass) =>
    isGrouped ? canSeparate(each, shot, query) : each.images.length >= shot + query;
  const usable = split.filter(isUsable);
  if (usable.length === split.length) return split;
  const counts = split
    .filter((each) => !isUsable(each))
    .map(({ name, images }) => `${name} (${isGrouped ? countByGroup(images) : images.length})`);
  const fault = isGrouped
    ? `too few groups to take ${shot} support images from some and ${query} queries from others`
    : `fewer than ${shot + query} images (${shot} shot + ${query} query)`;
  if (usable.length < way) {
    throw new InputError(
      `a ${way}-way task needs ${way} ${splitName} classes, and all but ${usable.length} have ${fault}: ` +
        `${listSome(counts, 30)}. Lower --query or --shot.`,
    );
  }
  warn(`leaving out the ${splitName} classes with ${fault}: ${counts.join(', ')}.`);
  return usable;
}

function countByGroup(images: readonly ImageRef[]): string {
  const { size } = groupSizes(images);
  return `${images.length} in ${size} group${size === 1 ? '' : 's'}`;
}

export function supportSet(classes: readonly (readonly ImageRef[])[]): SupportSet {
  return { way: classes.length, images: flatten(classes), labels: labelsOf(classes) };
}

/** An episode's task, with the queries still class by class. */
export function taskOf({ support, queries }: Episode): Task {
  return { support: supportSet(support), queries: flatten(queries) };
}

/** The class of each item of `flatten(classes)`. */
export function labelsOf(classes: readonly (readonly unknown[])[]): number[] {
  const labels: number[] = [];
  for (let label = 0; label < classes.length; label++) {
    for (let i = 0; i < classes[label].length; i++) labels.push(label);
  }
  return labels;
}

/** `Array.prototype.flat`, which is ten times slower and would show in an episode's time. */
export function flatten<T>(lists: readonly (readonly T[])[]): T[] {
  const items = new Array<T>(lists.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const list of lists) for (let i = 0; i < list.length; i++) items[at++] = list[i];
  return items;
}

/** Every image that the episodes use, once. It stops early when it has seen `most`. */
export function imagesOf(episodes: Iterable<Episode>, most: number = Number.POSITIVE_INFINITY): ImageRef[] {
  const images = new Set<ImageRef>();
  for (const { support, queries } of episodes) {
    for (const group of [...support, ...queries]) for (const image of group) images.add(image);
    if (images.size >= most) break;
  }
  return [...images];
}

/** The way, and the median shot and query count, of an episode whose classes may be unequal. */
export function shapeOf({
  support,
  queries,
}: Record<'support' | 'queries', readonly (readonly unknown[])[]>): TaskShape {
  return { way: support.length, shot: medianLength(support), query: medianLength(queries) };
}

function medianLength(lists: readonly (readonly unknown[])[]): number {
  return lists.map(({ length }) => length).sort((a, b) => a - b)[(lists.length - 1) >> 1] ?? 0;
}

/** A pair classifier needs two train classes beside the test classes. */
export function canDivide(classes: Split, way: number): boolean {
  return classes.length >= way + 2;
}

/**
 * Divides classes in the usual proportions, 64 : 16 : 20, holding out at least ten. A larger way takes its test
 * classes from val first, so an encoder that was trained on `train` for one way is not tested on it at another.
 */
export function divideClasses(
  classes: Split,
  way: number,
  random: Random,
): { train?: Split; val?: Split; test: Split } {
  if (!canDivide(classes, way)) {
    throw new InputError(
      `the dataset has no splits, and its ${classes.length} classes are too few to divide for a ${way}-way ` +
        'task. Use "fewfold evaluate --support DIR", which keeps every class and holds out images, or lower --way.',
    );
  }
  const heldOut = Math.max(
    way,
    Math.min(classes.length - 2, Math.max(10, Math.round(0.36 * classes.length))),
  );
  const wanted = Math.max(way, 5, Math.round(0.2 * classes.length));
  const test = heldOut - wanted < 2 ? heldOut : wanted;
  const order = random.sample(classes.length, classes.length);
  const part = (from: number, to?: number): Split => {
    const chosen = new Set(order.slice(from, to));
    return classes.filter((_, index) => chosen.has(index));
  };
  return { test: part(0, test), val: test < heldOut ? part(test, heldOut) : undefined, train: part(heldOut) };
}
