// `--unlabelled`: a pile's photos join a support set under their predicted classes. They are only ever support, never a
// held-out query, so no estimate, threshold or weight takes a prediction for the truth.
import { resolve } from 'node:path';
import {
  byClass,
  createRandom,
  type Episode,
  type ImageRef,
  type ScoringModel,
  type Split,
  supportSet,
  type Vector,
} from '@fewfold/core';
import { digestOf, listImages, sourceOf } from '@fewfold/datasets';
import type { Learner } from '@fewfold/select';
import { imagesIn } from '../workspace/data.js';
import type { Workspace } from '../workspace/workspace.js';
import { pointsOf } from './points.js';
import { joining } from './self-training.js';
import { isSkipped, placeOf, readTable } from './table.js';

/** A larger pile is sampled. More would make the classifier slower, and hardly better. */
const [MOST_A_CLASS, MOST] = [60, 1500];

export interface Unlabelled {
  /** A part of the support set, with the photos that join each of its classes. */
  enlarged(support: Episode['support']): ImageRef[][];
  /** The same model, which enlarges each support set before it learns from it. */
  joinedTo(model: ScoringModel): ScoringModel;
  joinedToLearner(learner: Learner): Learner;
}

interface Sources {
  readonly unlabelled?: string;
  /** The path of the support set. */
  readonly support: string;
}

/** The photos of `classes` never join, nor do those that are `tested`, nor copies of either. */
export async function openUnlabelled(
  workspace: Workspace,
  { unlabelled, support }: Sources,
  classes: Split,
  tested: readonly ImageRef[] = [],
): Promise<Unlabelled | undefined> {
  if (unlabelled === undefined) return undefined;
  const { reporter, fitSeed } = workspace;
  const named = imagesIn(classes);
  const taken = new Set([...named, ...tested].map(contentOrName));
  const skipped = skippedIn(support);
  const most = Math.min(MOST, MOST_A_CLASS * classes.length);
  const sampled: ImageRef[] = [];
  for (const image of createRandom(fitSeed, 'unlabelled').shuffle(
    await listImages([unlabelled], reporter.warn),
  )) {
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
  const enlarged: Unlabelled['enlarged'] = (part) => {
    // A class that is left out to play the stranger still draws its own photos, and takes them with it.
    const present = new Set(part.flat());
    const absent = classes
      .map(({ images }) => images)
      .filter((images) => !images.some((each) => present.has(each)));
    const joined = joining([...part, ...absent].map(pointsIn), pointsIn(pile));
    return part.map((images, label) => [...images, ...joined[label].map((i) => pile[i])]);
  };
  const joinedTo: Unlabelled['joinedTo'] = (model) => ({
    scoreKind: model.scoreKind,
    traits: model.traits,
    adapt: (own) => model.adapt(supportSet(enlarged(byClass(own.images, own)))),
  });
  return {
    enlarged,
    joinedTo,
    joinedToLearner: (learner) => ({
      name: `${learner.name} with unlabelled photos`,
      modelFor: async (part) => joinedTo(await learner.modelFor(part)),
    }),
  };
}

/** A file that cannot be read is reported when it is embedded. */
function contentOrName(image: ImageRef): string {
  try {
    return digestOf(image);
  } catch {
    return sourceOf(image).name;
  }
}

/** What a person has skipped belongs to no class. Only a table that `label` can read has such rows. */
function skippedIn(support: string): Set<string> {
  try {
    const { rows } = /\.[ct]sv$/i.test(support) ? readTable(support) : { rows: [] };
    return new Set(rows.filter(isSkipped).map(({ file }) => placeOf(support, file)));
  } catch {
    return new Set();
  }
}
