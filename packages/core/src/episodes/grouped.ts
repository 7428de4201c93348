// Episodes of examples that come in groups, such as a patient's images or the boxes of one image.
import type { ImageClass, ImageRef, Split } from '../contracts.js';
import type { Random } from '../numeric/random.js';
import { memo } from '../system/memo.js';

/** Kept beside the references and not in them, because a group can give a class away to a scorer. */
const groups = new WeakMap<ImageRef, string>();

export function setGroup(image: ImageRef, group: string): void {
  groups.set(image, group);
}

/** The group that the dataset gives this example. A group may span several classes. */
export function groupOf(image: ImageRef): string | undefined {
  return groups.get(image);
}

type Group = string | ImageRef;

/** An example with no group is a group by itself. */
const groupOrSelf = (image: ImageRef): Group => groups.get(image) ?? image;

/** How many of these examples each group has. */
export function groupSizes(images: readonly ImageRef[]): Map<Group, number> {
  const sizes = new Map<Group, number>();
  for (const group of images.map(groupOrSelf)) sizes.set(group, (sizes.get(group) ?? 0) + 1);
  return sizes;
}

/** Whether any two examples share a group. */
export function hasGroups(split: Split): boolean {
  const named = split.flatMap(({ images }) => images.flatMap((image) => groups.get(image) ?? []));
  return new Set(named).size < named.length;
}

const sizesByClass = new WeakMap<ImageClass, Map<Group, number>>();
const sizesIn = (each: ImageClass) => memo(sizesByClass, each, () => groupSizes(each.images));

/** Whether some of a class's groups can give `shot` examples, while the others give `query`. */
export function canSeparate(each: ImageClass, shot: number, query: number): boolean {
  const totals = new Set([0]); // those below `shot` that some choice of groups adds up to
  for (const size of sizesIn(each).values()) {
    for (const total of [...totals].map((before) => before + size)) {
      if (total < shot) totals.add(total);
      else if (each.images.length - total >= query) return true;
    }
  }
  return false;
}

/**
 * Draws `shots[c]` support examples and `counts[c]` queries of each class, with no group on both sides. It gives
 * `undefined` where its first choices leave too few examples, so try again.
 */
export function drawByGroup(
  classes: Split,
  shots: readonly number[],
  counts: readonly number[],
  random: Random,
): { support: ImageRef[][]; queries: ImageRef[][] } | undefined {
  const inSupport = new Set<Group>();
  let spare = classes.map(({ images }, label) => images.length - counts[label]);
  /** A group joins the support only if every class keeps enough examples for its queries. */
  const joinSupport = (group: Group): boolean => {
    if (inSupport.has(group)) return true;
    const left = classes.map((each, label) => spare[label] - (sizesIn(each).get(group) ?? 0));
    if (left.some((count) => count < 0)) return false;
    spare = left;
    inSupport.add(group);
    return true;
  };
  const support = classes.map(({ images }, label) => drawWhere(images, shots[label], joinSupport, random));
  if (support.some(({ length }, label) => length < shots[label])) return undefined;
  const isFree = (group: Group) => !inSupport.has(group);
  const queries = classes.map(({ images }, label) => drawWhere(images, counts[label], isFree, random));
  return { support, queries };
}

/** A Fisher–Yates shuffle that stops once it has `count` examples, so that a large class costs no more. */
function drawWhere(
  images: readonly ImageRef[],
  count: number,
  accepts: (group: Group) => boolean,
  random: Random,
): ImageRef[] {
  const drawn: ImageRef[] = [];
  const swapped = new Map<number, ImageRef>();
  for (let i = 0; i < images.length && drawn.length < count; i++) {
    const j = i + random.int(images.length - i);
    const image = swapped.get(j) ?? images[j];
    swapped.set(j, swapped.get(i) ?? images[i]);
    if (accepts(groupOrSelf(image))) drawn.push(image);
  }
  return drawn;
}
