// An ingredient is one way to describe an image, and gives one score for each query and class. Ingredients share
// their first steps, so together they are a tree of plain data, which is also how they are stored.
import {
  classMeans,
  type LayerReading,
  type Matrix,
  matrix,
  rowsOf,
  type SupportSet,
  similarity,
  softmaxRows,
  unit,
  type Vector,
} from '@fewfold/core/toolkit';
import { product } from '../products.js';
import { type Head, whitenedHead } from '../whitened.js';

export type Step =
  | { readonly op: 'slice'; readonly start: number; readonly end: number }
  /** sign(x) · √|x| if `root`; then less the centre, and of unit length. */
  | { readonly op: 'normalise'; readonly root: boolean; readonly centre: Vector }
  | { readonly op: 'whiten'; readonly whitener: Matrix }
  /** √softmax(sharpness · cosine to each train class), less the centre, and of unit length. */
  | { readonly op: 'profile'; readonly classes: Matrix; readonly sharpness: number; readonly centre?: Vector }
  /** The mean cosine to the nearest of these train images. */
  | { readonly op: 'hubness'; readonly images: Matrix };

export interface Ingredient {
  /** The layer, in words. */
  readonly source: string;
  /** A `read-out` is whitened on each support set. The others learn from the train classes, if from anything. */
  readonly kind: 'read-out' | 'distance' | 'cosine' | 'whitened' | 'whitened roots' | 'profile' | 'hubness';
  /** A read-out's pooling, and its weight before any image is seen. */
  readonly pool?: LayerReading['pool'];
  readonly prior?: number;
}

export interface Branch {
  readonly step: Step;
  /** Set where the step's result is scored. */
  readonly ingredient?: Ingredient;
  readonly next?: readonly Branch[];
}

/** The share of the train images that count as an image's neighbours. */
const NEAREST = 1 / 40;

export function apply(step: Step, vectors: readonly Vector[]): Vector[] {
  switch (step.op) {
    case 'slice':
      return vectors.map((vector) => vector.subarray(step.start, step.end));
    case 'normalise':
      return vectors.map((vector) => unit(step.root ? signedRoots(vector) : vector, step.centre));
    case 'whiten':
      return rowsOf(product(vectors, rowsOf(step.whitener))).map((row) => unit(row));
    case 'profile': {
      const logits = similarity(vectors, rowsOf(step.classes), {
        distance: 'cosine',
        temperature: 1 / step.sharpness,
      });
      return rowsOf(softmaxRows(logits)).map((shares) => unit(signedRoots(shares), step.centre));
    }
    case 'hubness':
      return rowsOf(product(vectors, rowsOf(step.images))).map((cosines) => {
        const nearest = cosines.sort().subarray(-Math.ceil(NEAREST * cosines.length));
        return Float32Array.of(nearest.reduce((sum, cosine) => sum + cosine) / nearest.length);
      });
  }
}

export function signedRoots(vector: Vector): Vector {
  const roots = new Float32Array(vector.length);
  for (let i = 0; i < roots.length; i++)
    roots[i] = vector[i] < 0 ? -Math.sqrt(-vector[i]) : Math.sqrt(vector[i]);
  return roots;
}

export function ingredientsOf(tree: readonly Branch[]): Ingredient[] {
  return tree.flatMap(({ ingredient, next = [] }) => [
    ...(ingredient ? [ingredient] : []),
    ...ingredientsOf(next),
  ]);
}

/** [ingredient][image], in the order of `ingredientsOf`. */
export function describe(tree: readonly Branch[], embeddings: readonly Vector[]): Vector[][] {
  return tree.flatMap(({ step, ingredient, next = [] }) => {
    const vectors = apply(step, embeddings);
    return [...(ingredient ? [vectors] : []), ...describe(next, vectors)];
  });
}

/** The tree with these ingredients alone, and the steps that lead to them. */
export function pruned(tree: readonly Branch[], kept: readonly Ingredient[]): Branch[] {
  return tree
    .map(({ step, ingredient, next = [] }) => ({
      step,
      ingredient: kept.find((each) => each === ingredient),
      next: pruned(next, kept),
    }))
    .filter(({ ingredient, next }) => ingredient || next.length > 0);
}

/** Learns one task by one ingredient. */
export function headOf({ kind }: Ingredient, shots: readonly Vector[], support: SupportSet): Head {
  if (kind === 'read-out') return whitenedHead(shots, support);
  const means = classMeans(shots, support);
  // An image that is close to many train images is close to many queries, so its class is marked down.
  if (kind === 'hubness') {
    const hubness = Float32Array.from(means, (mean) => mean[0]);
    return {
      score: ({ length }) => matrix(length, support.way, (_, label) => -hubness[label]),
      toGraph: ({ node }, zeros) => node('Sub', [zeros, hubness]),
    };
  }
  const metric = { distance: kind === 'distance' ? 'squared-euclidean' : 'projection' } as const;
  return {
    score: (queries) => similarity(queries, means, metric),
    toGraph: (graph, queries) => graph.similarity(queries, means, metric),
  };
}
