import { type ImageRef, memo, quantile } from '@fewfold/core';
import type { Neighbours, Radii } from '@fewfold/select';
import type { Answer } from '../evaluate/scored-fold.js';

/** Each image with its near-copies, the largest sets first. */
export function duplicatesOf(images: readonly ImageRef[], neighbours: readonly Neighbours[]): ImageRef[][] {
  const roots: number[] = [];
  const sets = new Map<number, ImageRef[]>();
  for (const [i, { copy }] of neighbours.entries()) {
    roots.push(roots[copy] ?? i);
    memo(sets, roots[i], () => []).push(images[i]);
  }
  return [...sets.values()].filter(({ length }) => length > 1).sort((a, b) => b.length - a.length);
}

/** The images that are like no other, the farthest first. */
export function outliersOf(
  images: readonly ImageRef[],
  neighbours: readonly Neighbours[],
  { unrelated }: Radii,
): { image: ImageRef; distance: number }[] {
  const distances = neighbours.map(({ distance }) => distance);
  const [lower, upper] = [quantile(distances, 0.25), quantile(distances, 0.75)];
  // Tukey's far fence, unless images vary so much that nothing could pass it: then halfway to an unrelated one.
  const fence = upper + Math.max(upper - lower, Math.min(3 * (upper - lower), (unrelated - upper) / 2));
  return images
    .map((image, i) => ({ image, distance: distances[i] }))
    .filter(({ distance }) => distance > fence)
    .sort((a, b) => b.distance - a.distance);
}

/** The images that were taken for another class, those whose own class was farthest behind first. */
export function mislabelledOf(answers: readonly Answer[]): Answer[] {
  return answers.filter(({ margin }) => margin > 0).sort((a, b) => b.margin - a.margin);
}
