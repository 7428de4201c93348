// `--unlabelled`: a pile's photos join a support set under their predicted classes. They are only ever support, never a
// held-out query, so no estimate, threshold or weight takes a prediction for the truth.
import { resolve } from 'node:path';
import { attempt, createRandom, flatten, type ImageRef, type Vector } from '@fewfold/core';
import { digestOf, listImages, sourceOf } from '@fewfold/datasets';
import type { Enlarge, Support } from '../classifier/fit.js';
import type { Workspace } from '../workspace/workspace.js';
import { pointsOf } from './points.js';
import { joining } from './self-training.js';
import { isSkipped, placeOf, readTable } from './table.js';

/** A larger pile is sampled. More would make the classifier slower, and hardly better. */
const [MOST_A_CLASS, MOST] = [60, 1500];

/** `support` is the path of `classes`. Their photos never join, nor do those that are `tested`, nor copies of either. */
export async function openUnlabelled(
  workspace: Workspace,
  { unlabelled, support = '' }: { readonly unlabelled?: string; readonly support?: string },
  classes: Support,
  tested: readonly ImageRef[] = [],
): Promise<Enlarge | undefined> {
  if (unlabelled === undefined) return undefined;
  const { reporter, fitSeed } = workspace;
  const named = flatten(classes);
  const taken = new Set([...named, ...tested].map(contentOrName));
  const skipped = skippedIn(support);
  const most = Math.min(MOST, MOST_A_CLASS * classes.length);
  const listed = await listImages([unlabelled], reporter.warn);
  const sampled: ImageRef[] = [];
  for (const image of createRandom(fitSeed, 'unlabelled').shuffle(listed)) {
    if (sampled.length === most) break;
    if (!skipped.has(resolve(sourceOf(image).name).normalize()) && !taken.has(contentOrName(image)))
      sampled.push(image);
  }
  if (sampled.length === 0)
    reporter.warn(`--unlabelled has no effect: every photo in ${unlabelled} has a label already.`);

  const { points } = await pointsOf(workspace, [...named, ...sampled]);
  const pile = sampled.filter((image) => points.has(image));
  const pointsIn = (images: readonly ImageRef[]): Vector[] =>
    images.flatMap((image) => points.get(image) ?? []);
  return (part) => {
    // A class that is left out to play the stranger still draws its own photos, and takes them with it.
    const present = new Set(part.flat());
    const absent = classes.filter((images) => !images.some((each) => present.has(each)));
    const joined = joining([...part, ...absent].map(pointsIn), pointsIn(pile));
    return part.map((images, label) => [...images, ...joined[label].map((i) => pile[i])]);
  };
}

/** A file that cannot be read is reported when it is embedded. */
function contentOrName(image: ImageRef): string {
  return attempt(() => digestOf(image)) ?? sourceOf(image).name;
}

/** What a person has skipped belongs to no class. Only a table that `label` can read has such rows. */
function skippedIn(support: string): Set<string> {
  const table = /\.[ct]sv$/i.test(support) ? attempt(() => readTable(support)) : undefined;
  return new Set(table?.rows.filter(isSkipped).map(({ file }) => placeOf(support, file)));
}
