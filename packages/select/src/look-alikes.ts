// People take photos in bursts. One that is held out while its twin stays in the support set is no test, so photos
// that are unusually close count as one group. Distances here are 1 − cosine, between vectors of unit length.
import { chunks, createRandom, flatten, labelsOf, quantile, similarity, type Vector } from '@fewfold/core';

/** Distances that mean something for one encoder on one set of photos. */
export interface Radii {
  /** The median between photos of different classes. */
  readonly unrelated: number;
  readonly lookAlike: number;
  /** The same photo, resized, compressed or trimmed, or the next frame of it. */
  readonly copy: number;
}

const SAMPLED_PAIRS = 4000;
/** Shares of the median distance between classes, and of the upper quartile within them. docs/classify.md has why. */
const [OF_UNRELATED, OF_RELATED] = [0.2, 0.6];
const COPY_OF_LOOK_ALIKE = 0.3;
const ROUNDING = 1e-5;
/** With two groups, a class would be learnt from the lesser half of its photos. Only copies go that far. */
const LEAST_GROUPS = 3;
/** A larger class is grouped in runs of this many, in the order of its names, which keeps a burst together. */
const MOST_AT_ONCE = 1000;

/** It needs two classes. */
export function radiiOf(classes: readonly (readonly Vector[])[]): Radii {
  const random = createRandom(0, 'radii');
  const [vectors, labels] = [flatten(classes), labelsOf(classes)];
  const [between, within]: number[][] = [[], []];
  const any = (label: number): Vector => classes[label][random.int(classes[label].length)];
  const distance = (a: Vector, b: Vector): number => 1 - similarity([a], [b], { distance: 'dot' }).data[0];
  for (let pair = 0; pair < SAMPLED_PAIRS; pair++) {
    const i = random.int(vectors.length);
    between.push(
      distance(vectors[i], any((labels[i] + 1 + random.int(classes.length - 1)) % classes.length)),
    );
    const mate = any(labels[i]);
    if (mate !== vectors[i]) within.push(distance(vectors[i], mate));
  }
  const unrelated = quantile(between, 0.5);
  // The second bound spares classes that are tight throughout, whose photos are close but none unusually so.
  const lookAlike = Math.min(
    OF_UNRELATED * unrelated,
    within.length > 0 ? OF_RELATED * quantile(within, 0.75) : 1,
  );
  return { unrelated, lookAlike: lookAlike + ROUNDING, copy: COPY_OF_LOOK_ALIKE * lookAlike + ROUNDING };
}

/** For each vector of one class, the index of the one that stands for its group. */
export function groupsOf(vectors: readonly Vector[], radii: Radii): number[] {
  return [...chunks(vectors, MOST_AT_ONCE)].flatMap((run, i) =>
    averageLinkage(run, radii).map((index) => i * MOST_AT_ONCE + index),
  );
}

/** Joins the two groups that are closest on average, again and again. Unlike nearest neighbours, it makes no chains. */
function averageLinkage(vectors: readonly Vector[], { lookAlike, copy }: Radii): number[] {
  const count = vectors.length;
  const { data: cosines } = similarity(vectors, vectors, { distance: 'dot' });
  const sizes = new Map(vectors.map((_, i) => [i, 1]));
  const closest = (score: (group: number) => number): number =>
    [...sizes.keys()].reduce((best, group) => (score(group) > score(best) ? group : best));
  const nearestTo = (group: number): number =>
    closest((other) => (other === group ? -2 : cosines[group * count + other]));
  const nearest = vectors.map((_, i) => nearestTo(i));
  let groups = vectors.map((_, i) => i);
  while (sizes.size > 2) {
    const a = closest((group) => cosines[group * count + nearest[group]]);
    const b = nearest[a];
    if (1 - cosines[a * count + b] > (sizes.size > LEAST_GROUPS ? lookAlike : copy)) break;
    const [inA, inB] = [sizes.get(a), sizes.get(b)] as number[];
    sizes.set(a, inA + inB).delete(b);
    for (const other of sizes.keys()) {
      const mean = (inA * cosines[a * count + other] + inB * cosines[b * count + other]) / (inA + inB);
      cosines[a * count + other] = mean;
      cosines[other * count + a] = mean;
    }
    for (const group of sizes.keys()) {
      if (nearest[group] === a || nearest[group] === b) nearest[group] = nearestTo(group);
    }
    groups = groups.map((group) => (group === b ? a : group));
  }
  return groups;
}

export interface Neighbours {
  /** The first key that is a near-copy of the query, or -1. */
  readonly copy: number;
  /** To the nearest key that is none. */
  readonly distance: number;
}

export function* neighboursOf(
  queries: readonly Vector[],
  keys: readonly Vector[],
  radii: Radii,
): Generator<Neighbours> {
  for (const block of chunks(queries, 256)) {
    const { rows, cols, data } = similarity(block, keys, { distance: 'dot' });
    for (let row = 0; row < rows; row++) {
      let [copy, distance] = [-1, 2];
      for (let col = cols - 1; col >= 0; col--) {
        const here = 1 - data[row * cols + col];
        if (here <= radii.copy) copy = col;
        else if (here < distance) distance = here;
      }
      yield { copy, distance };
    }
  }
}
