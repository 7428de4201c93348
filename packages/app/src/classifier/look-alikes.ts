import {
  type Config,
  embedAhead,
  type ImageRef,
  InputError,
  type Scorers,
  type Split,
  unit,
  type Vector,
} from '@fewfold/core';
import { type Groups, groupsOf, type Radii, radiiOf } from '@fewfold/select';
import type { ModelResources, OnnxEncoder } from '@fewfold/vision';
import { imagesIn } from '../workspace/data.js';
import { preferredOf } from './auto.js';
import type { Parts } from './support-classifier.js';

/** How alike the photos of a support set are, to one encoder. */
export interface LookAlikes {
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

/**
 * The encoder, for images that this scorer will embed too. The scorer goes first, since one that reads inner layers
 * gives the plain embeddings with the same pass.
 */
export function afterScorer(encoder: OnnxEncoder, scorers: Scorers, name: string): OnnxEncoder {
  const first = preferredOf(name, scorers);
  const borrow: OnnxEncoder['borrow'] = async (images) => {
    // One that cannot be built says so when its turn comes.
    const scorer = await scorers.get(first).catch(() => undefined);
    if (scorer) await embedAhead([scorer], images);
    return encoder.borrow(images);
  };
  return { ...encoder, borrow };
}

/** A bundle has embeddings only as its scorer asked for them, so it takes the first of those. */
export async function ownEncoder({ scorer, scorers }: Parts): Promise<OnnxEncoder | undefined> {
  const used = (await scorer.encoders()).filter(({ batchStatistics }) => !batchStatistics) as OnnxEncoder[];
  return Object.keys(scorers.host.config.encoders ?? {}).flatMap((name) =>
    used.filter((encoder) => encoder.name === name),
  )[0];
}

export async function lookAlikesIn(encoder: OnnxEncoder, classes: Split): Promise<LookAlikes> {
  const vectorsOf = async (images: readonly ImageRef[]) =>
    (await encoder.borrow(images)).map((each) => unit(each));
  const all = await vectorsOf(imagesIn(classes));
  const byClass = classes.map(({ images }) => all.splice(0, images.length));
  const radii = radiiOf(byClass);
  const groups = new Map<ImageRef, ImageRef>();
  for (const [label, { images }] of classes.entries()) {
    for (const [i, leader] of groupsOf(byClass[label], radii).entries())
      if (leader !== i) groups.set(images[i], images[leader]);
  }
  return { radii, groups, vectorsOf };
}
