import { type Config, type ImageRef, InputError, type Split, unit, type Vector } from '@fewfold/core';
import { type Groups, groupsOf, type Radii, radiiOf } from '@fewfold/select';
import type { ModelResources, OnnxEncoder } from '@fewfold/vision';
import { imagesIn } from '../workspace/data.js';
import type { Parts } from './support-classifier.js';

/** How alike the photos of a support set are, to one encoder. */
export interface Likeness {
  readonly radii: Radii;
  readonly groups: Groups;
  /** Embeddings of unit length. */
  vectorsOf(images: readonly ImageRef[]): Promise<Vector[]>;
}

/**
 * The first encoder that opens and gives an image one embedding. It does not depend on who is scored, so every
 * scorer, in every command, gets the same folds.
 */
export async function firstEncoder(config: Config, models: ModelResources): Promise<OnnxEncoder | undefined> {
  for (const [name, { batchStatistics }] of Object.entries(config.encoders ?? {})) {
    try {
      if (!batchStatistics) return await models.encoder(name);
    } catch (error) {
      // A scorer that needs this encoder will say what is wrong with it.
      if (!(error instanceof InputError)) throw error;
    }
  }
  return undefined;
}

/** A bundle has embeddings only as its scorer asked for them, so it takes the first of those. */
export async function ownEncoder({ scorer, scorers }: Parts): Promise<OnnxEncoder | undefined> {
  const used = (await scorer.encoders()).filter(({ batchStatistics }) => !batchStatistics) as OnnxEncoder[];
  return Object.keys(scorers.host.config.encoders ?? {}).flatMap((name) =>
    used.filter((encoder) => encoder.name === name),
  )[0];
}

export async function likenessOf(encoder: OnnxEncoder, classes: Split): Promise<Likeness> {
  const vectorsOf = async (images: readonly ImageRef[]) =>
    (await encoder.borrow(images)).map((each) => unit(each));
  await encoder.borrow(imagesIn(classes));
  const byClass = await Promise.all(classes.map(({ images }) => vectorsOf(images)));
  const radii = radiiOf(byClass);
  const groups = new Map<ImageRef, ImageRef>();
  for (const [label, { images }] of classes.entries()) {
    for (const [i, leader] of groupsOf(byClass[label], radii).entries())
      if (leader !== i) groups.set(images[i], images[leader]);
  }
  return { radii, groups, vectorsOf };
}
